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

    /// Counts the rows, which have these classes and labels, of at most `size` of either.
    pub fn of(size: usize, classes: &[usize], labels: &[usize]) -> Self {
        let mut confusion = Self::new(size);
        (classes.iter().zip(labels)).for_each(|(&class, &label)| confusion.add(class, label));
        confusion
    }

    /// Counts one row.
    pub fn add(&mut self, class: usize, label: usize) {
        self.counts[class * self.size + label] += 1;
    }

    /// The rows of this class and label.
    pub fn count(&self, class: usize, label: usize) -> usize {
        self.counts[class * self.size + label]
    }

    /// A label of its own for each class, such that the most rows are right.
    pub fn best_naming(&self) -> Vec<usize> {
        let k = self.size;
        let mut best = vec![(0, Vec::new()); 1 << k];
        for set in 1_usize..1 << k {
            let class = set.count_ones() as usize - 1;
            let worth = |label: usize| best[set ^ 1 << label].0 + self.count(class, label);
            let label = (0..k)
                .filter(|l| set >> l & 1 == 1)
                .max_by_key(|&l| worth(l));
            let label = label.unwrap_or(0);
            best[set] = (
                worth(label),
                [&best[set ^ 1 << label].1[..], &[label]].concat(),
            );
        }
        best.swap_remove((1 << k) - 1).1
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
