//! Matching classes, which pairs cannot name, to true labels.

/// How many rows of each label got each class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Confusion {
    /// The greater of the numbers of classes and labels. The others are made up with empty ones.
    size: usize,
    counts: Vec<usize>,
}

impl Confusion {
    /// No rows yet, of at most `size` classes and as many labels.
    pub fn new(size: usize) -> Self {
        let counts = vec![0; size * size];
        Self { size, counts }
    }

    /// Counts one row.
    pub fn add(&mut self, class: usize, label: usize) {
        self.counts[class * self.size + label] += 1;
    }

    /// The rows of this class and label.
    pub fn count(&self, class: usize, label: usize) -> usize {
        self.counts[class * self.size + label]
    }

    /// The rows of this label.
    pub(crate) fn of_label(&self, label: usize) -> usize {
        (0..self.size).map(|class| self.count(class, label)).sum()
    }

    /// A label of its own for each class, such that the most rows are right.
    pub fn best_naming(&self) -> Vec<usize> {
        self.best_naming_with(&[])
    }

    /// The same, among the namings that hold these pairs of a class and a label.
    pub(crate) fn best_naming_with(&self, fixed: &[[usize; 2]]) -> Vec<usize> {
        let k = self.size;
        let rows = self.counts.iter().sum::<usize>() as f64;
        let mut worth: Vec<f64> = self.counts.iter().map(|&count| count as f64).collect();
        // Less than a row in all, so that it only breaks a tie.
        (0..k).for_each(|class| worth[class * k + class] += 0.5 / k as f64);
        (fixed.iter()).for_each(|&[class, label]| worth[class * k + label] += rows + 1.0);
        sulearn::best_matching(k, worth)
    }

    /// The share of rows whose class has their label, under this naming.
    pub fn accuracy(&self, naming: &[usize]) -> f64 {
        let right = (naming.iter().enumerate()).map(|(class, &label)| self.count(class, label));
        right.sum::<usize>() as f64 / self.counts.iter().sum::<usize>() as f64
    }

    /// The accuracy under the best naming.
    pub fn best_accuracy(&self) -> f64 {
        self.accuracy(&self.best_naming())
    }
}
