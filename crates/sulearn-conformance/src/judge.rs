//! Whether a reply is right and, if not, why (clause 13.4).

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::objective::Objective;
use crate::port::Reply;
use crate::suite::{Case, Expect};

type Fields = Map<String, Value>;

#[derive(Serialize)]
pub struct Failure {
    pub id: String,
    pub clauses: Vec<String>,
    pub problem: String,
    pub mistake: String,
    /// The answer is the one that this mistake gives, so it is more than a guess.
    pub recognised: bool,
    /// The request, if it was drawn at random and so is in no vector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Value>,
}

impl Failure {
    pub fn new(id: &str, clauses: &[impl ToString], problem: String, mistake: &str) -> Self {
        Self {
            id: id.into(),
            clauses: clauses.iter().map(ToString::to_string).collect(),
            problem,
            mistake: mistake.into(),
            recognised: false,
            request: None,
        }
    }
}

/// `exchange` is the reply, or why there was none.
pub fn judge(case: &Case, exchange: Result<Reply, String>) -> Option<Failure> {
    let checked = exchange.as_ref().map_err(String::clone);
    let problem = checked.and_then(|reply| check(case, reply)).err()?;
    let mut failure = Failure::new(&case.id, &case.clauses, problem, &case.catches);
    if exchange.is_err() {
        failure.clauses.push("13.1".into());
    } else if let Ok(Reply::Ok(answer)) = exchange
        && let Some(trap) = case.traps.iter().find(|t| gives(case, &t.answer, &answer))
    {
        failure.clauses = vec![trap.clause.clone()];
        failure.mistake = trap.mistake.clone();
        failure.recognised = true;
    }
    Some(failure)
}

fn check(case: &Case, reply: &Reply) -> Result<(), String> {
    match (&case.expect, reply) {
        (Expect::Error(wanted), Reply::Error { code, .. }) if code == wanted => Ok(()),
        (Expect::Error(wanted), Reply::Error { code, .. }) => {
            Err(format!("expected the error `{wanted}`, got `{code}`"))
        }
        (Expect::Error(wanted), _) => Err(format!("expected the error `{wanted}`, got an answer")),
        (_, Reply::Error { code, message }) => {
            Err(format!("a valid request was refused: `{code}` {message:?}"))
        }
        (Expect::Ok(wanted), Reply::Ok(answer)) => wanted.iter().try_for_each(|(name, value)| {
            compare(name, value, field(answer, name), case.tolerance)
        }),
        (Expect::Minimum { objective, weights }, Reply::Ok(answer)) => {
            check_minimum(case, *objective, weights, field(answer, "weights"))
        }
        (Expect::Warnings { present, absent }, Reply::Ok(answer)) => {
            let given = Vec::<String>::deserialize(field(answer, "warnings"))
                .map_err(|_| "`warnings` must be a list of codes")?;
            if let Some(code) = present.iter().find(|code| !given.contains(code)) {
                return Err(format!("the warning `{code}` is missing"));
            }
            match absent.iter().find(|code| given.contains(code)) {
                Some(code) => Err(format!("the warning `{code}` is a false alarm")),
                None => Ok(()),
            }
        }
    }
}

fn field<'a>(fields: &'a Fields, name: &str) -> &'a Value {
    fields.get(name).unwrap_or(&Value::Null)
}

/// False for NaN.
fn close(wanted: f64, got: f64, tolerance: f64) -> bool {
    (got - wanted).abs() <= tolerance * wanted.abs().max(1.0)
}

fn compare(path: &str, wanted: &Value, got: &Value, tolerance: f64) -> Result<(), String> {
    if let (Some(wanted), Some(got)) = (wanted.as_array(), got.as_array())
        && wanted.len() == got.len()
    {
        let mut items = wanted.iter().zip(got).enumerate();
        return items.try_for_each(|(i, (a, b))| compare(&format!("{path}[{i}]"), a, b, tolerance));
    }
    let is_right = match (wanted.as_object(), wanted.as_f64().zip(got.as_f64())) {
        (Some(bounds), _) => meets(bounds, got),
        (_, Some((a, b))) => close(a, b, tolerance),
        _ => wanted == got,
    };
    (is_right.then_some(())).ok_or_else(|| format!("`{path}` is {got}, expected {wanted}"))
}

/// Whether `got` has a property that every right answer has.
fn meets(bounds: &Fields, got: &Value) -> bool {
    bounds.iter().all(|(name, bound)| {
        let numbers = got.as_f64().zip(bound.as_f64());
        let holds = |list: &Value, item| list.as_array().is_some_and(|list| list.contains(item));
        match name.as_str() {
            "min" => numbers.is_some_and(|(x, least)| x >= least),
            "max" => numbers.is_some_and(|(x, most)| x <= most),
            "among" => holds(bound, got),
            "holds" => holds(got, bound),
            _ => false,
        }
    })
}

fn check_minimum(case: &Case, least: f64, best: &[f64], got: &Value) -> Result<(), String> {
    let weights = Vec::<f64>::deserialize(got)
        .ok()
        .filter(|weights| weights.len() == best.len())
        .ok_or_else(|| format!("`weights` is {got}, expected {} numbers", best.len()))?;
    let objective = Objective::deserialize(&case.request)
        .expect("a unit test reads every such request")
        .at(&weights);
    if close(least, objective, case.tolerance) {
        return Ok(());
    }
    Err(format!(
        "the objective at these weights is {objective:.6e}, {:.1e} above the minimum; \
         they are {:.1e} from the best, whose length is {:.1e}",
        objective - least,
        distance(&weights, best),
        distance(&vec![0.0; best.len()], best),
    ))
}

/// Whether the answer is twenty times nearer to `wrong` than the right answer is.
fn gives(case: &Case, wrong: &Fields, answer: &Fields) -> bool {
    wrong.iter().all(|(name, wrong)| {
        let right = match &case.expect {
            Expect::Ok(fields) => numbers(field(fields, name)),
            Expect::Minimum { weights, .. } => weights.clone(),
            Expect::Error(_) | Expect::Warnings { .. } => return false,
        };
        let (wrong, got) = (numbers(wrong), numbers(field(answer, name)));
        got.len() == wrong.len() && 20.0 * distance(&got, &wrong) < distance(&right, &wrong)
    })
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        _ => value.as_f64().into_iter().collect(),
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum.hypot(a - b))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_property_passes_only_what_has_it() {
        let passes = |wanted: Value, got: Value| compare("x", &wanted, &got, 1.0).is_ok();
        let range = || json!([{"min": 0.25, "max": 0.5}]);
        assert!(passes(range(), json!([0.25])) && passes(range(), json!([0.5])));
        for got in json!([[0.24], [0.51], [null], [], range()])
            .as_array()
            .unwrap()
        {
            assert!(!passes(range(), got.clone()));
        }
        assert!(passes(json!({"among": ["a", "b"]}), json!("b")));
        assert!(!passes(json!({"among": ["a", "b"]}), json!("c")));
        assert!(passes(json!({"holds": "a"}), json!(["b", "a"])));
        assert!(!passes(json!({"holds": "a"}), json!(["b"])));
        assert!(!passes(json!({"unknown": 1}), json!(1)));
    }
}
