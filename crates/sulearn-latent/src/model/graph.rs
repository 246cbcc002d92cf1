//! The linked people: those in a pair or a group, or with a known label.

use std::iter::zip;

use super::Sets;
use crate::linalg::Matrix;
use crate::statistics::{gather, mean, remove_means, spread};
use crate::tuning::{ENOUGH, FEW, SMALL, TOP_DEGREE};

/// What the links of one layer say.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Similar,
    Dissimilar,
    /// Similar, and never arbitrary.
    Group,
}

impl Kind {
    #[inline(always)]
    pub fn holds(self, a: u8, b: u8) -> bool {
        (a == b) != (self == Self::Dissimilar)
    }

    /// The chance that a link from a class holds, if the other end is of that class with chance `p`.
    #[inline(always)]
    pub fn chance(self, p: f64) -> f64 {
        if self == Self::Dissimilar { 1.0 - p } else { p }
    }

    /// The sign of partners' correlation.
    pub fn sign(self) -> f64 {
        self.chance(1.0) - self.chance(0.0)
    }
}

/// A link, with the lesser person first unless it is seen from `a`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub a: u32,
    pub b: u32,
    pub layer: u8,
}

impl Link {
    pub fn new([a, b]: [usize; 2], layer: usize) -> Self {
        let (a, b, layer) = (a.min(b) as u32, a.max(b) as u32, layer as u8);
        Self { a, b, layer }
    }

    #[inline(always)]
    pub fn people(&self) -> [usize; 2] {
        [self.a as usize, self.b as usize]
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Person {
    /// The label that enters the fit.
    pub known: Option<u8>,
    /// Their cell of the controls.
    pub cell: u32,
    /// Their links, a group's aside.
    pub degree: u32,
    /// Whether their component is a complete clique of three or more.
    pub is_in_clique: bool,
    /// People are held out in blocks: a group, a small component, or else one person.
    pub block: u32,
    /// 0 if nothing links them. Otherwise it tells their degree, and whether they have a dissimilar link or a label.
    pub bin: u8,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    pub people: Vec<Person>,
    /// Distinct and rising.
    pub links: Vec<Link>,
    /// Each layer has its own ρ, and its own strangers.
    pub layers: Vec<Kind>,
    pub cells: usize,
    /// Each person's level in each factor of the survey's design.
    pub factors: Vec<Vec<usize>>,
    /// The far end and layer of each person's links, and where each person's start.
    ends: Vec<(u32, u8)>,
    starts: Vec<usize>,
}

impl Graph {
    pub const BINS: usize = 1 + 4 * (TOP_DEGREE + 1);

    /// A graph of one person for each of `known`. The `links` must be distinct and rise.
    pub fn new(known: &[Option<u8>], links: Vec<Link>, layers: Vec<Kind>) -> Self {
        let mut people = vec![Person::default(); known.len()];
        zip(&mut people, known).for_each(|(person, &label)| person.known = label);
        let mut graph = Self::default();
        (graph.people, graph.links, graph.layers, graph.cells) = (people, links, layers, 1);
        graph.index();
        let (roots, sizes) = graph.components();
        let groups = Sets::roots(graph.len(), graph.pairs(Kind::Group));
        let mut blocks = 0;
        for (i, (root, group)) in zip(roots, groups).enumerate() {
            let [people, links] = sizes[root];
            // A small component is held out whole, so that holding people out costs few links. A larger one
            // may be all of a rare class.
            let is_small = people * FEW <= graph.len() && people * 3 <= FEW;
            let first = if is_small { root } else { group };
            let earlier = (first < i).then(|| graph.people[first].block);
            graph.people[i].block = earlier.unwrap_or(blocks);
            graph.people[i].is_in_clique = people > 2 && 2 * links == people * (people - 1);
            blocks += u32::from(first == i);
        }
        graph
    }

    fn index(&mut self) {
        self.starts = vec![0; self.len() + 1];
        for i in self.links.iter().flat_map(Link::people) {
            self.starts[i] += 1;
        }
        (0..self.len()).for_each(|i| self.starts[i + 1] += self.starts[i]);
        self.ends = vec![(0, 0); 2 * self.links.len()];
        for link in self.links.iter().rev() {
            for (i, other) in [(link.a, link.b), (link.b, link.a)] {
                self.starts[i as usize] -= 1;
                self.ends[self.starts[i as usize]] = (other, link.layer);
            }
        }
        for i in 0..self.len() {
            let count = |kind| self.partners(i, kind).count();
            let (similar, dissimilar) = (count(Kind::Similar), count(Kind::Dissimilar));
            let is_known = self.people[i].known.is_some();
            let is_alone = self.links_of(i).len() == 0;
            let bin = 1 + 4 * similar.min(TOP_DEGREE) + 2 * dissimilar.min(1) + is_known as usize;
            self.people[i].bin = if is_alone && !is_known { 0 } else { bin as u8 };
            self.people[i].degree = (similar + dissimilar) as u32;
        }
    }

    /// The similar links of the people in a bin.
    pub fn degree_of_bin(bin: usize) -> usize {
        bin.saturating_sub(1) / 4
    }

    pub fn len(&self) -> usize {
        self.people.len()
    }

    #[inline(always)]
    pub fn kind(&self, link: &Link) -> Kind {
        self.layers[link.layer as usize]
    }

    /// The links of one person, as seen from them, by rising partner.
    #[inline(always)]
    pub fn links_of(&self, i: usize) -> impl ExactSizeIterator<Item = Link> + Clone + '_ {
        let (a, ends) = (i as u32, &self.ends[self.starts[i]..self.starts[i + 1]]);
        ends.iter().map(move |&(b, layer)| Link { a, b, layer })
    }

    /// One person's partners in the links of a `kind`.
    pub fn partners(&self, i: usize, kind: Kind) -> impl Iterator<Item = usize> {
        let links = self.links_of(i).filter(move |own| self.kind(own) == kind);
        links.map(|link| link.b as usize)
    }

    /// The people of each link of a `kind`.
    pub fn pairs(&self, kind: Kind) -> impl Iterator<Item = [usize; 2]> {
        let links = self.links.iter().filter(move |own| self.kind(own) == kind);
        links.map(Link::people)
    }

    /// Each person with a label, and that label.
    pub fn known(&self) -> impl Iterator<Item = (usize, u8)> + Clone {
        (0..self.len()).filter_map(|i| Some((i, self.people[i].known?)))
    }

    /// The share of partners' partners who are partners themselves. In a sparse graph it is near 0 under the model.
    fn clustering(&self) -> f64 {
        let are_linked = |[a, b]: [usize; 2]| {
            let ends = &self.ends[self.starts[a]..self.starts[a + 1]];
            f64::from(ends.binary_search_by_key(&(b as u32), |end| end.0).is_ok())
        };
        mean(self.second_neighbours().map(are_linked))
    }

    /// Whether most people have one link, so that much of their class is left in doubt and chains move slowly.
    pub fn is_sparse(&self) -> bool {
        4 * self.links.len() <= 3 * self.len()
    }

    /// Whether there are enough loops for the links alone to tell one split from another.
    pub fn is_looped(&self) -> bool {
        4 * self.links.len() > 5 * self.len()
    }

    /// Whether partners know each other more than chance allows in a graph of usual size.
    pub fn has_triangles(&self) -> bool {
        self.clustering() >= SMALL / 4.0
    }

    /// Whether partners often know each other, as they do in real networks.
    pub fn is_network(&self) -> bool {
        self.clustering() >= SMALL
    }

    /// Strangers are compared within a slot: a layer's link ends in one cell.
    #[inline(always)]
    pub fn slot(&self, i: u32, layer: u8) -> usize {
        // In a large graph, looking the cell up is most of a link's cost.
        let cell = (self.cells > 1).then(|| self.people[i as usize].cell);
        cell.unwrap_or(0) as usize * self.layers.len() + layer as usize
    }

    pub fn slots(&self) -> usize {
        self.cells * self.layers.len()
    }

    /// Each person's component, named by its first member; and at that member, its people and its links.
    pub fn components(&self) -> (Vec<usize>, Vec<[usize; 2]>) {
        let roots = Sets::roots(self.len(), self.links.iter().map(Link::people));
        let mut sizes = vec![[0; 2]; self.len()];
        roots.iter().for_each(|&root| sizes[root][0] += 1);
        (self.links.iter()).for_each(|link| sizes[roots[link.a as usize]][1] += 1);
        (roots, sizes)
    }

    /// Some pairs of people who have a partner in common.
    pub fn second_neighbours(&self) -> impl Iterator<Item = [usize; 2]> {
        spread(self.links.len(), ENOUGH).filter_map(|at| {
            let link = self.links[at];
            let [from, middle] = [at % 2, 1 - at % 2].map(|end| link.people()[end]);
            let further = || self.links_of(middle);
            let later = further().find(|next| next.b as usize > from);
            let next = later.or(further().next())?;
            let are_similar = [link, next].map(|own| self.kind(&own)) == [Kind::Similar; 2];
            (are_similar && next.b as usize != from).then_some([from, next.b as usize])
        })
    }

    /// Which of `count` folds holds a person out.
    pub fn fold(&self, i: usize, count: usize) -> usize {
        self.people[i].block as usize % count
    }

    /// The same people, without the links and labels of those who are `out`.
    pub fn without(&self, out: impl Fn(usize) -> bool) -> Self {
        let mut rest = self.clone();
        (rest.links).retain(|link| !link.people().into_iter().any(&out));
        for i in (0..self.len()).filter(|&i| out(i)) {
            rest.people[i].known = None;
        }
        rest.index();
        rest
    }

    /// Everyone, if there are at most `most`. Otherwise about a third of so many, with the links among them: the known,
    /// and the first people with their partners. Also returns who they are.
    pub fn thinned(&self, most: usize) -> (Self, Vec<usize>) {
        let (mut is_kept, mut count) = (vec![self.len() <= most; self.len()], 0);
        for i in (0..self.len()).filter(|&i| self.links_of(i).len() > 0) {
            // Partners are in a random order, and a hub's first few stand for the rest.
            for own in self.links_of(i).take(FEW).flat_map(|link| link.people()) {
                count += usize::from(!std::mem::replace(&mut is_kept[own], true));
            }
            if 3 * count >= most {
                break;
            }
        }
        self.known().take(most).for_each(|(i, _)| is_kept[i] = true);
        let kept: Vec<usize> = (0..self.len()).filter(|&i| is_kept[i]).collect();
        let place = |i: usize| kept.partition_point(|&earlier| earlier < i);
        let moved = |link: &Link| Link::new(link.people().map(place), link.layer.into());
        let is_inside = |link: &&Link| link.people().iter().all(|&i| is_kept[i]);
        let mut part = Self {
            people: gather(&self.people, &kept),
            links: self.links.iter().filter(is_inside).map(moved).collect(),
            layers: self.layers.clone(),
            cells: self.cells,
            factors: self.factors.iter().map(|own| gather(own, &kept)).collect(),
            ..Self::default()
        };
        part.index();
        (part, kept)
    }

    /// Has partners compared with strangers of their own cell.
    pub fn set_cells(&mut self, cells: &[usize], count: usize) {
        zip(&mut self.people, cells).for_each(|(person, &cell)| person.cell = cell as u32);
        self.cells = count.max(1);
    }

    /// Takes from the rows of `values`, which are these `people`'s, the mean of their cell.
    pub fn remove_cell_means(&self, values: &mut Matrix, people: &[usize]) {
        let cell = |at: usize| self.people[people[at]].cell as usize;
        remove_means(values, cell, self.cells);
    }
}
