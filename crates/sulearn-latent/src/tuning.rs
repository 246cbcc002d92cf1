//! Every tuning constant of the extension, with its reason.

// The model's priors.

/// Beta prior of ρ, the share of arbitrary links: most likely next to none, but open to many.
pub const ARBITRARY: [f64; 2] = [0.3, 2.0];
/// The links that a fit's ρ, or the ends that the classes' shares, are worth as a prior. Tiny graphs need them.
pub const PRIOR_LINKS: f64 = 30.0;
pub const PRIOR_ENDS: f64 = 20.0;
/// Dirichlet prior of ε: each class's floor, and then the logistic part.
pub const FLOOR: [f64; 2] = [0.5, 10.0];
/// Degrees of freedom of the weights' Student prior. Its tails let a few telling columns stand out from many.
pub const TAILS: f64 = 2.0;
/// The squared scale of the constant's Student prior. Its tails let a small class that the columns show well be found.
pub const CONSTANT: f64 = 4.0;
/// The share of known labels that may be wrong, so that one slip cannot drag its partners along.
pub const WRONG_LABELS: f64 = 0.02;
/// How alike the classes' shares may be among people of different degree, as Dirichlet concentrations.
pub const POOLING: [f64; 3] = [3.0, 30.0, 300.0];
/// Degrees from this up are one bin, or classes would split into core and periphery.
pub const TOP_DEGREE: usize = 4;
/// The links draw the classes into agreement, so the dependence that is measured on them is raised by this factor.
pub const UNDERSTATED: f64 = 2.0;
/// Bands of a pair's weight or of a survey weight, and the fewest of a number that is a control.
pub const BANDS: usize = 4;
/// The fewest people or links that get a parameter or an estimate of their own.
pub const FEW: usize = 30;

// The columns.

/// Values are drawn in to this many times the width of a column's middle 80% beyond it, so typos cannot lead.
pub const FENCE: f64 = 1.5;
/// Up to so many features are used as they are. More are cut to `RANK` principal components.
pub const NARROW: usize = 150;
pub const RANK: usize = 128;
/// Equal rows are one person only if either half of the columns tells this share of the others apart.
pub const DISTINCT_BY_HALF: f64 = 0.9;

// The search.

/// The columns are smoothed along the links for so many steps, each of which keeps this much of the last.
pub const SMOOTHING: (usize, f64) = (10, 0.9);
/// Added to each variance in whitening, as a share of the mean, so that rare levels are not blown up.
pub const RIDGE: f64 = 0.1;
/// Runs of k-means for each start.
pub const RUNS: usize = 4;
/// Sweeps of a pilot or a fold, and of a chain's warm-up.
pub const WARM_UP: usize = 24;
/// Two splits are the same if each class's probabilities are correlated so highly.
pub const SAME_SPLIT: f64 = 0.7;
/// Of a network's two splits, by the columns and by the links, one is close to the other if it has this much of its gain.
pub const CLOSE: f64 = 0.8;
/// More than two classes need so many pairs each.
pub const PAIRS_PER_CLASS: usize = 10;

// The sampler, and what it may cost.

/// Chains, and folds. Each chain starts from one fold's classes.
pub const CHAINS: usize = 4;
/// A chain's sweeps times the people, and the range of the sweeps.
pub const SWEEPS: (usize, [usize; 2]) = (100_000, [8, 200]);
/// Leapfrog steps in a Hamiltonian move of the weights.
pub const LEAPS: usize = 3;
/// The share of the momentum that one Hamiltonian move hands to the next.
pub const PERSISTENCE: f64 = 0.9;
/// At most so many people are searched, and have a say in the weights.
pub const MANY: usize = 30_000;
/// Enough rows or links for a covariance, a quantile or a check.
pub const ENOUGH: usize = 3_000;

// The verdict.

/// The held-out gain that shows signal, and that which leaves no doubt of it.
pub const SIGNAL: f64 = 4.0;
pub const CLEAR_SIGNAL: f64 = 22.0;
/// A reliable fit is this accurate, has at most this share of the majority rule's errors, and no wider interval.
pub const RELIABLE_ACCURACY: f64 = 0.8;
pub const RELIABLE_ERRORS: f64 = 2.0 / 3.0;
pub const RELIABLE_WIDTH: f64 = 0.25;
/// Chains agree up to this R-hat (Gelman and Rubin, 1992).
pub const CONVERGED: f64 = 1.1;
/// How often a check may raise a false alarm.
pub const FALSE_ALARMS: f64 = 1e-3;
/// The least correlation, or share, that a check minds. In a large sample, every misfit is significant.
pub const SMALL: f64 = 0.1;
/// Another trait is a rival if partners share it this strongly, against the classes.
pub const RIVAL_TRAIT: f64 = 0.5;
/// Another trait is a further class if this much of it lasts from partners to their partners.
pub const LASTING: f64 = 0.8;
/// If partners share more numbers than this, each for its own sake, they are alike in every way.
pub const MOST_SHARED: usize = 4;
/// Classes restate a column if they explain this much of it.
pub const RESTATED: f64 = 0.8;
/// Unpaired rows are unlike the paired if they differ by so many standard deviations beyond the classes.
pub const UNLIKE: f64 = 0.3;
/// The chance that the classes found are not those that are meant, where a check says that the pairs follow something else too.
pub const DOUBT: f64 = 1.0 / 3.0;
/// Known rows may fall this far short of the promised accuracy.
pub const KNOWN_SLACK: f64 = 0.05;
/// A subgroup's shares are withheld if fewer people than this are outside its largest class.
pub const CROWD: f64 = 5.0;
