//! The linked people: those in a pair or a group, or with a known label.

use super::Sets;
use crate::statistics::{mean, spread};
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
        Self {
            a: a.min(b) as u32,
            b: a.max(b) as u32,
            layer: layer as u8,
        }
    }

    #[inline(always)]
    pub fn people(self) -> [usize; 2] {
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

#[derive(Debug, Clone)]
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
        let people = known
            .iter()
            .map(|&known| Person {
                known,
                ..Person::default()
            })
            .collect();
        let empty = Self {
            people,
            links,
            layers,
            cells: 1,
            factors: Vec::new(),
            ends: Vec::new(),
            starts: Vec::new(),
        };
        let mut graph = empty.indexed();
        let (roots, sizes) = graph.components();
        let is_grouped = |link: &&Link| graph.kind(link) == Kind::Group;
        let groups = Sets::roots(
            graph.len(),
            graph
                .links
                .iter()
                .filter(is_grouped)
                .map(|link| link.people()),
        );
        let mut blocks = 0;
        for (i, (root, group)) in roots.into_iter().zip(groups).enumerate() {
            let [people, links] = sizes[root];
            // A small component is held out whole, so that holding people out costs few links. A larger one
            // may be all of a rare class.
            let first = if people * FEW <= graph.len() && people * 3 <= FEW {
                root
            } else {
                group
            };
            graph.people[i].block = if first == i {
                blocks
            } else {
                graph.people[first].block
            };
            graph.people[i].is_in_clique = people > 2 && 2 * links == people * (people - 1);
            blocks += u32::from(first == i);
        }
        graph
    }

    fn indexed(mut self) -> Self {
        self.starts = vec![0; self.len() + 1];
        self.links
            .iter()
            .flat_map(|link| link.people())
            .for_each(|i| self.starts[i] += 1);
        (0..self.len()).for_each(|i| self.starts[i + 1] += self.starts[i]);
        self.ends = vec![(0, 0); 2 * self.links.len()];
        for link in self.links.iter().rev() {
            for (i, other) in [(link.a, link.b), (link.b, link.a)] {
                self.starts[i as usize] -= 1;
                self.ends[self.starts[i as usize]] = (other, link.layer);
            }
        }
        for i in 0..self.len() {
            let count = |kind| {
                self.links_of(i)
                    .filter(|link| self.kind(link) == kind)
                    .count()
            };
            let (similar, dissimilar) = (count(Kind::Similar), count(Kind::Dissimilar));
            let is_known = self.people[i].known.is_some();
            let is_alone = self.links_of(i).len() == 0;
            let bin = 1
                + 4 * similar.min(TOP_DEGREE)
                + 2 * usize::from(dissimilar > 0)
                + usize::from(is_known);
            self.people[i].bin = if is_alone && !is_known { 0 } else { bin as u8 };
            self.people[i].degree = (similar + dissimilar) as u32;
        }
        self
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
        let ends = self.ends[self.starts[i]..self.starts[i + 1]].iter();
        ends.map(move |&(b, layer)| Link {
            a: i as u32,
            b,
            layer,
        })
    }

    /// The share of partners' partners who are partners themselves. In a sparse graph it is near 0 under the model.
    fn clustering(&self) -> f64 {
        mean(
            self.second_neighbours(ENOUGH)
                .into_iter()
                .map(|pair| f64::from(self.are_linked(pair))),
        )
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

    fn are_linked(&self, [a, b]: [usize; 2]) -> bool {
        let ends = &self.ends[self.starts[a]..self.starts[a + 1]];
        ends.binary_search_by_key(&(b as u32), |end| end.0).is_ok()
    }

    /// Strangers are compared within a slot: a layer's link ends in one cell.
    #[inline(always)]
    pub fn slot(&self, i: u32, layer: u8) -> usize {
        // In a large graph, looking the cell up is most of a link's cost.
        let cell = if self.cells > 1 {
            self.people[i as usize].cell
        } else {
            0
        };
        cell as usize * self.layers.len() + layer as usize
    }

    pub fn slots(&self) -> usize {
        self.cells * self.layers.len()
    }

    /// Each person's component, named by its first member; and at that member, its people and its links.
    pub fn components(&self) -> (Vec<usize>, Vec<[usize; 2]>) {
        let roots = Sets::roots(self.len(), self.links.iter().map(|link| link.people()));
        let mut sizes = vec![[0; 2]; self.len()];
        roots.iter().for_each(|&root| sizes[root][0] += 1);
        self.links
            .iter()
            .for_each(|link| sizes[roots[link.a as usize]][1] += 1);
        (roots, sizes)
    }

    /// Up to `most` pairs of people who have a partner in common.
    pub fn second_neighbours(&self, most: usize) -> Vec<[usize; 2]> {
        let beyond = |at: usize| {
            let link = self.links[at];
            let [from, middle] = if at.is_multiple_of(2) {
                [link.a, link.b]
            } else {
                [link.b, link.a]
            };
            let further = self.links_of(middle as usize);
            let next = further
                .clone()
                .find(|next| next.b > from)
                .or(further.clone().next())?;
            let are_similar = [link, next]
                .iter()
                .all(|link| self.kind(link) == Kind::Similar);
            (are_similar && next.b != from).then_some([from as usize, next.b as usize])
        };
        spread(self.links.len(), most).filter_map(beyond).collect()
    }

    /// Which of `count` folds holds a person out.
    pub fn fold(&self, i: usize, count: usize) -> usize {
        self.people[i].block as usize % count
    }

    /// The same people, without the links and labels of those who are `out`.
    pub fn without(&self, out: impl Fn(usize) -> bool) -> Self {
        let mut rest = self.clone();
        rest.links
            .retain(|link| !link.people().into_iter().any(&out));
        (0..self.len())
            .filter(|&i| out(i))
            .for_each(|i| rest.people[i].known = None);
        rest.indexed()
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
        let known = (0..self.len()).filter(|&i| self.people[i].known.is_some());
        known.take(most).for_each(|i| is_kept[i] = true);
        let kept: Vec<usize> = (0..self.len()).filter(|&i| is_kept[i]).collect();
        let place = |i: usize| kept.partition_point(|&earlier| earlier < i);
        let links = self
            .links
            .iter()
            .filter(|link| link.people().iter().all(|&i| is_kept[i]));
        let part = Self {
            people: kept.iter().map(|&i| self.people[i].clone()).collect(),
            links: links
                .map(|link| Link::new(link.people().map(place), link.layer.into()))
                .collect(),
            factors: (self.factors.iter())
                .map(|levels| kept.iter().map(|&i| levels[i]).collect())
                .collect(),
            ..Self::new(&[], Vec::new(), self.layers.clone())
        };
        (
            Self {
                cells: self.cells,
                ..part.indexed()
            },
            kept,
        )
    }

    /// Has partners compared with strangers of their own cell.
    pub fn set_cells(&mut self, (cells, count): (Vec<usize>, usize)) {
        self.people
            .iter_mut()
            .zip(cells)
            .for_each(|(person, cell)| person.cell = cell as u32);
        self.cells = count.max(1);
    }
}
