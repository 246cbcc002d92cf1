//! Random requests. They are small, and their numbers lie on a coarse grid, so that ties, kinks, repeated rows
//! and two-valued columns are common. Every choice shrinks toward its plainest value.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::graphs::{composites, posteriors};

/// The tolerances of clause 13.4.
const FORMULA: f64 = 1e-10;
pub const FIT: f64 = 2e-6;
const COMPOSITE: f64 = 1e-7;
/// Twice a vector's, since both answers are sampled.
const SAMPLED: f64 = 0.06;

pub const FOLDS: usize = 5;

const COLUMNS: usize = 3;
type Point = [f64; COLUMNS];

/// The capabilities that the port and the reference both declare.
pub struct Shared(pub Vec<String>);

impl Shared {
    pub fn has(&self, capability: &str) -> bool {
        self.0.iter().any(|declared| declared == capability)
    }

    /// Whether to use an optional part.
    pub fn perhaps(&self, capability: &str) -> BoxedStrategy<bool> {
        let allowed = self.has(capability);
        any::<bool>().prop_map(move |used| used && allowed).boxed()
    }

    fn trainable(&self) -> impl Strategy<Value = &'static str> + use<> {
        let mut losses = vec!["squared", "logistic", "double-hinge"];
        losses.retain(|&loss| loss == "squared" || self.has(loss));
        select(losses)
    }
}

/// The requests of one operation.
pub struct Family {
    pub op: &'static str,
    pub clauses: &'static [&'static str],
    /// The fields of the answer that are compared, with spaces between.
    pub fields: &'static str,
    pub tolerance: f64,
    pub requests: BoxedStrategy<Value>,
}

impl Family {
    fn new(
        op: &'static str,
        clauses: &'static [&'static str],
        fields: &'static str,
        requests: impl Strategy<Value = Value> + 'static,
    ) -> Self {
        Self {
            op,
            clauses,
            fields,
            tolerance: match op {
                "fit" => FIT,
                "composite" => COMPOSITE,
                "posterior" => SAMPLED,
                _ => FORMULA,
            },
            requests: requests.boxed(),
        }
    }

    /// How many ordinary requests one of these counts as. A sampler takes far longer than a formula.
    pub fn cost(&self) -> u32 {
        if self.op == "posterior" { 10 } else { 1 }
    }

    pub fn id(&self) -> String {
        format!("random/{}", self.op)
    }
}

pub fn families(shared: &Shared) -> Vec<Family> {
    let mandatory = [
        Family::new("loss", &["2.1"], "values", losses()),
        Family::new("risk", &["3.2", "3.7"], "risk", risks(shared)),
        Family::new("predict", &["4.1", "9.1"], "scores classes", predictions()),
        Family::new("fit", &["5.1"], "weights", fits(shared)),
    ];
    let posterior = "probabilities pairs arbitrary";
    let optional = [
        Family::new("gap", &["6.1"], "objective gap", gaps(shared)),
        Family::new("prior", &["7.2"], "prior", priors()),
        Family::new("select", &["8.2"], "lambda", selections(shared)),
        Family::new("composite", &["10.30"], "value", composites(shared)),
        Family::new("posterior", &["10.25"], posterior, posteriors(shared)),
    ];
    let declared = optional.into_iter().filter(|family| shared.has(family.op));
    mandatory.into_iter().chain(declared).collect()
}

/// A whole number or a multiple of ¼, which doubles hold exactly.
fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        (-1..=1).prop_map(f64::from),
        (-12..=12).prop_map(|k| f64::from(k) / 4.0),
    ]
}

fn point() -> impl Strategy<Value = Point> {
    [number(), number(), number()]
}

fn cut(points: &[Point], columns: usize) -> Vec<&[f64]> {
    points.iter().map(|x| &x[..columns]).collect()
}

fn any_loss() -> impl Strategy<Value = &'static str> {
    select(&["squared", "logistic", "double-hinge", "hinge", "zero-one"][..])
}

fn prior() -> impl Strategy<Value = f64> {
    select(&[0.75, 0.25, 0.6, 0.9, 0.45, 0.05][..])
}

fn lambda() -> impl Strategy<Value = f64> {
    select(&[1.0, 0.1, 10.0, 0.01][..])
}

fn survey_weight() -> impl Strategy<Value = f64> {
    select(&[1.0, 2.0, 0.0, 0.5, 5.0][..])
}

fn members(pairs: RangeInclusive<usize>) -> impl Strategy<Value = Vec<f64>> {
    vec([number(), number()], pairs).prop_map(|pairs| pairs.concat())
}

fn losses() -> impl Strategy<Value = Value> {
    let size = select(&[1.0, 1e-3, 30.0, 1e3, 1e6][..]);
    let margin = (number(), size).prop_map(|(z, size)| z * size);
    (any_loss(), vec(margin, 1..=4)).prop_map(|(loss, z)| json!({"loss": loss, "margins": z}))
}

fn risks(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    let most = if shared.has("dissimilar") { 5 } else { 0 };
    let groups = (members(0..=5), members(0..=most), vec(number(), 0..=8));
    let unbiased = (any_loss(), prior(), groups).prop_map(|(loss, prior, (s, d, u))| {
        let mut request = json!({"loss": loss, "prior": prior, "similar": s, "unlabeled": u});
        if !d.is_empty() {
            request["dissimilar"] = json!(d);
        }
        request
    });
    let points = vec((number(), select(&[1, -1][..])), 1..=6);
    let supervised = (any_loss(), points).prop_map(|(loss, points)| {
        let (scores, labels): (Vec<f64>, Vec<i32>) = points.into_iter().unzip();
        json!({"loss": loss, "scores": scores, "labels": labels})
    });
    prop_oneof![4 => unbiased, 1 => supervised]
}

fn predictions() -> impl Strategy<Value = Value> {
    (1..=COLUMNS, point(), number(), vec(point(), 1..=4)).prop_map(|(columns, w, constant, x)| {
        let weights = [&w[..columns], &[constant]].concat();
        json!({"weights": weights, "points": cut(&x, columns)})
    })
}

/// Pairs, each both as two points and as two rows, and whether they are sent as rows.
type Pairs = (Vec<([Point; 2], [usize; 2])>, bool);

fn pairs(shared: &Shared, most: usize) -> impl Strategy<Value = Pairs> + use<> {
    let pair = ([point(), point()], [0..8_usize, 0..8]);
    (vec(pair, 0..=most), shared.perhaps("pair-rows"))
}

fn fits(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    let most = if shared.has("dissimilar") { 4 } else { 0 };
    let rows = vec((point(), survey_weight()), 0..=8);
    let data = (1..=COLUMNS, rows, pairs(shared, 6), pairs(shared, most));
    let scale = (shared.perhaps("scale"), shared.perhaps("tf-idf"));
    let weighted = shared.perhaps("survey-weights");
    let options = (weighted, scale, shared.perhaps("sums"), 1..=4);
    let settings = (shared.trainable(), prior(), lambda());
    (settings, data, options).prop_map(|((loss, prior, lambda), data, options)| {
        let (columns, rows, s, d) = data;
        let (weighted, (scaled, words), summed, parts) = options;
        let (u, weights): (Vec<Point>, Vec<f64>) = rows.into_iter().unzip();
        let mut request = json!({"loss": loss, "prior": prior, "lambda": lambda});
        request["unlabeled"] = json!(cut(&u, columns));
        let mut only_points = true;
        for (kind, (pairs, as_rows)) in [("similar", s), ("dissimilar", d)] {
            let (points, rows): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            if as_rows && !rows.is_empty() && !u.is_empty() {
                let rows: Vec<_> = rows.iter().map(|pair| pair.map(|i| i % u.len())).collect();
                (request[format!("{kind}_rows")], only_points) = (json!(rows), false);
            } else if !points.is_empty() {
                request[kind] = json!(cut(points.as_flattened(), columns));
            }
        }
        if weighted && !u.is_empty() {
            request["survey_weights"] = json!(weights);
        }
        if scaled {
            request["scale"] = json!(if words { "tf-idf" } else { "standard" });
        }
        if summed && only_points && loss == "squared" && !(scaled && words) {
            request["parts"] = json!(parts);
        }
        request
    })
}

fn gaps(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    let rows = vec((point(), (-4..=4).prop_map(|k| f64::from(k) / 8.0)), 1..=5);
    let vectors = (1..=COLUMNS, point(), point(), rows);
    (shared.trainable(), lambda(), vectors).prop_map(|(loss, lambda, (columns, v, w, rows))| {
        let (features, slopes): (Vec<Point>, Vec<f64>) = rows.into_iter().unzip();
        json!({
            "loss": loss,
            "lambda": lambda,
            "features": cut(&features, columns),
            "label_mean": v[..columns],
            "weights": w[..columns],
            "slopes": slopes,
        })
    })
}

fn priors() -> impl Strategy<Value = Value> {
    // The members of a pair share a part, so that their covariance is mostly above 0.
    let pair =
        (number(), number(), number()).prop_map(|(both, a, b)| [2.0 * both + a, 2.0 * both + b]);
    (vec(pair, 2..=6), vec(number(), 1..=6))
        .prop_map(|(pairs, u)| json!({"similar": pairs.concat(), "unlabeled": u}))
}

/// The folds are left open (clause 8.1). So one group has five units, and every other group is copies of one:
/// however a port deals them, it makes the same five folds.
fn selections(shared: &Shared) -> impl Strategy<Value = Value> + use<> {
    let units = || vec([point(), point()], FOLDS);
    let groups = [units(), units(), units()];
    let both = shared.perhaps("dissimilar");
    let data = (1..=2_usize, 0..3_usize, groups, both);
    let weights = vec(select(&[1.0, 2.0, 5.0][..]), FOLDS);
    let weighted = shared.perhaps("survey-weights");
    let options = (shared.perhaps("scale"), weighted, weights);
    let lambdas = Just(vec![10.0, 1.0, 0.1, 0.01]).prop_shuffle();
    let settings = (shared.trainable(), prior(), lambdas, 2..=3_usize);
    (settings, data, options).prop_map(|(settings, data, (scaled, weighted, weights))| {
        let (loss, prior, lambdas, tried) = settings;
        let (columns, varied, groups, both) = data;
        let mut request = json!({"loss": loss, "prior": prior, "lambdas": lambdas[..tried]});
        let kinds = [("unlabeled", 1), ("similar", 2), ("dissimilar", 2)];
        let kinds = &kinds[..if both { 3 } else { 2 }];
        let varied = varied % kinds.len();
        for (k, (&(kind, size), units)) in kinds.iter().zip(groups).enumerate() {
            let unit = |i| &units[if k == varied { i } else { 0 }][..size];
            let points: Vec<Point> = (0..FOLDS).flat_map(unit).copied().collect();
            request[kind] = json!(cut(&points, columns));
        }
        // A scaling may be learned once or in each fold (clause 8.2), which is the same if U does not vary.
        if varied != 0 && scaled {
            request["scale"] = json!("standard");
        } else if varied == 0 && weighted {
            request["survey_weights"] = json!(weights);
        }
        request
    })
}
