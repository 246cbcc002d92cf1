//! The texts that recur in a block, such as levels and gaps. Each is interpreted once, and then only counted.

use super::draft::token;

/// Places in the index. At most half are taken, and further texts are interpreted each time.
const PLACES: usize = 1 << 13;
/// A search gives up after so many, so that no file can make it long.
const PROBES: usize = 8;

pub(crate) struct Repeat {
    pub slot: usize,
    pub text: Box<str>,
    draft: f64,
    /// How often it came after the first time.
    pub times: usize,
}

#[derive(Default)]
pub(crate) struct Repeats {
    /// Positions in `all`, or else one past any.
    index: Vec<u16>,
    all: Vec<Repeat>,
}

impl Repeats {
    /// The [draft](super::draft) of a cell. `interpret` gives it, unless this text is known to be no number.
    #[inline]
    pub(crate) fn draft(
        &mut self,
        slot: usize,
        text: &str,
        interpret: impl FnOnce() -> f64,
    ) -> f64 {
        self.index.resize(PLACES, u16::MAX);
        let first =
            ((token(text).to_bits() >> 32) as usize).wrapping_add(slot.wrapping_mul(0x9e37));
        for place in (0..PROBES).map(|probe| first.wrapping_add(probe) % PLACES) {
            match self.all.get_mut(usize::from(self.index[place])) {
                Some(seen) if seen.slot == slot && *seen.text == *text => {
                    seen.times += 1;
                    return seen.draft;
                }
                Some(_) => {}
                None => {
                    let draft = interpret();
                    if draft.is_nan() && self.all.len() < PLACES / 2 {
                        self.index[place] = self.all.len() as u16;
                        self.all.push(Repeat {
                            slot,
                            text: text.into(),
                            draft,
                            times: 0,
                        });
                    }
                    return draft;
                }
            }
        }
        interpret()
    }

    /// The cells that were counted and not interpreted.
    pub(crate) fn into_counted(self) -> impl Iterator<Item = Repeat> {
        self.all.into_iter().filter(|repeat| repeat.times > 0)
    }
}

#[test]
fn every_cell_is_interpreted_or_counted_in_its_own_column() {
    let (mut repeats, mut cells) = (Repeats::default(), [[0; PLACES]; 2]);
    for (slot, word) in (0..6 * PLACES).map(|at| (at % 2, at / 2 % PLACES)) {
        let text = word.to_string();
        let draft = repeats.draft(slot, &text, || {
            cells[slot][word] += 1;
            token(&text)
        });
        assert_eq!(draft.to_bits(), token(&text).to_bits());
    }
    let counted: Vec<_> = repeats.into_counted().collect();
    assert_eq!(counted.len(), PLACES / 2);
    for repeat in counted {
        cells[repeat.slot][repeat.text.parse::<usize>().unwrap()] += repeat.times;
    }
    assert_eq!(cells, [[3; PLACES]; 2]);
}
