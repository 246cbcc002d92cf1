//! A plan as a picture: three panels against the number of people, with a curve for each choice of pairs.

use super::asking::{IN_WORDS, WAYS};
use super::results::{ENOUGH, Plan, Size};
use crate::report::curves::{Mark, Panel, Series, to_svg};
use crate::report::plots::{Axis, FAINT, PERCENT, paint};

/// Those of a direct question, randomised response and a list experiment.
const DASHES: [&str; 3] = ["1 3", "4 3", "8 3"];

impl Plan {
    /// A picture that needs no other file.
    pub fn to_svg(&self) -> String {
        // The axis cuts it off at both ends.
        let level =
            |name, y| Series::new(name, FAINT, Mark::Dashes("4 4")).through([(1.0, y), (1e7, y)]);
        let majority = level("always the largest class", self.majority());
        let enough = level("often enough", ENOUGH);
        let others = (0..WAYS.len()).map(|way| {
            let point = |size: &Size| (size.people as f64, size.other_widths[way]);
            Series::new(WAYS[way], FAINT, Mark::Dashes(DASHES[way]))
                .through(self.sizes.iter().map(point))
        });
        let accuracy = |size: &Size| (size.accuracy, size.accuracy_range);
        let width = |size: &Size| (size.width, size.width_range);
        let reliable = |size: &Size| (size.reliable, [size.reliable; 2]);
        let (others, all) = (others.collect(), &[0.0, 1.0]);
        let panels = [
            self.panel("Accuracy on new rows", accuracy, vec![majority], &[]),
            self.panel("Width of the share's interval", width, others, &[0.0]),
            self.panel("Chance of a reliable verdict", reliable, vec![enough], all),
        ];
        let mut notes = self.assumptions();
        notes.push("Bars span the middle 80% of the simulations.".to_owned());
        notes.extend(IN_WORDS.map(String::from));
        to_svg("How studies of each size turn out", &panels, &notes)
    }

    /// `figure` is a size's mean and the range of its middle 80%. The axis `holds` these values too.
    fn panel(
        &self,
        title: &'static str,
        figure: fn(&Size) -> (f64, [f64; 2]),
        mut series: Vec<Series>,
        holds: &[f64],
    ) -> Panel {
        let choices = self.planning.among(1);
        let count = choices.len();
        for (curve, (name, _)) in choices.iter().enumerate() {
            // Side by side, so that one curve's bars don't hide another's.
            let aside = 1.0 + 0.03 * (curve as f64 - (count - 1) as f64 / 2.0);
            let sizes = self.sizes[curve..].iter().step_by(count);
            let points = sizes.map(|size| (aside * size.people as f64, figure(size)));
            let means = points.clone().map(|(x, (mean, _))| (x, mean));
            let mut own = Series::new(name, paint(curve), Mark::Measured).through(means);
            own.bars = points.map(|(x, (_, range))| (x, range)).collect();
            series.push(own);
        }
        let points = series.iter().flat_map(|of| of.paths.iter().flatten());
        let ends = self.sizes.iter().flat_map(|size| figure(size).1);
        let values = (points.map(|point| point.1).chain(ends)).chain(holds.iter().copied());
        let people: Vec<_> = self.sizes.iter().map(|size| size.people as f64).collect();
        Panel {
            title,
            x: (Axis::logarithmic(&people), "people"),
            y: (Axis::holding(values, PERCENT), ""),
            series,
        }
    }
}
