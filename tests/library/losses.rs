//! The laws of the losses, at random margins.

use approx::assert_relative_eq;
use proptest::prelude::*;
use sulearn::LossName;
use sulearn::loss::{ConvexLoss, DoubleHinge, Logistic, Loss, Squared};

use crate::support::{seeded, textbook};

fn obeys_the_laws(loss: &impl ConvexLoss, name: LossName, z: f64, u: f64) {
    assert_relative_eq!(
        loss.value(z),
        textbook(name, z),
        epsilon = 1e-12,
        max_relative = 1e-12
    );
    assert_relative_eq!(loss.value(z) - loss.value(-z), -z, epsilon = 1e-11);
    assert!(
        loss.value((z + u) / 2.0) <= (loss.value(z) + loss.value(u)) / 2.0 + 1e-11,
        "convex"
    );
    let a = loss.slope(z);
    assert_relative_eq!(loss.even(z) + loss.conjugate(a), a * z, epsilon = 1e-11);
    assert!(
        loss.even(u) + loss.conjugate(a) >= a * u - 1e-11,
        "Fenchel-Young"
    );
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn trainable_losses_match_their_textbook_formulas_and_obey_the_laws(
        z in prop_oneof![-3.0..3.0, -50.0..50.0],
        u in -50.0..50.0,
    ) {
        obeys_the_laws(&Squared, LossName::Squared, z, u);
        obeys_the_laws(&DoubleHinge, LossName::DoubleHinge, z, u);
        obeys_the_laws(&Logistic, LossName::Logistic, z, u);
    }
}
