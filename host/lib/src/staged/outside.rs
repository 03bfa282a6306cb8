//! Gives a plan what is not in the resident bars: inputs, the clock, and values on longer bars.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Zeroable;
use data::Longer;
use dsl::graph::Rules;
use dsl::plan::{Feed, Plan, Request, Rows};
use dsl::timeline::{Frame, Timeline, Unfit};
use vm::PAGE;
use vm::memory::{Launch, Layout};
use vm::record::Terms;

use super::backend::Store;
use super::batch::Room;
use super::{Resident, Result, Staged, Watch};

/// The entries that a cache holds. A strategy seldom needs more, and each is as long as the bars.
const CACHED: usize = 32;

/// What has been worked out from one set of bars, and is the same for every strategy.
#[derive(Default)]
pub struct Derived {
    feeds: Cache<Feed, Vec<u32>>,
    groups: Cache<Frame, Longer>,
    residents: Cache<Frame, Resident>,
    /// The bars are themselves longer ones.
    pub inner: bool,
}

struct Cache<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + PartialEq, V> Cache<K, V> {
    fn get<E>(&self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = entries.iter().find(|(known, _)| known == key) {
            return Ok(value.clone());
        }
        let value = Arc::new(make()?);
        if entries.len() == CACHED {
            entries.remove(0);
        }
        entries.push((key.clone(), value.clone()));
        Ok(value)
    }
}

impl Resident {
    fn group(&self, frame: &Frame) -> Result<Arc<Longer>, Unfit> {
        self.derived.groups.get(frame, || frame.group(&self.bars))
    }

    pub(super) fn timeline(&self, batch: &[Rows], request: &Request) -> Result<Timeline> {
        let mut timeline = Timeline::default();
        for rows in batch {
            let roots = rows.rules.nodes().chain(request.keep.iter().copied());
            timeline.cover(rows.graph, roots, &self.bars, |frame| self.group(frame))?;
        }
        Ok(timeline)
    }

    /// The words of each of a plan's feeds, in whole pages.
    pub(super) fn feeds(&self, plan: &Plan) -> Result<Feeds> {
        let words = |(feed, id): &(Feed, u32)| {
            let words = self.derived.feeds.get(feed, || {
                let mut words = feed.words(&self.bars)?;
                words.resize(words.len().next_multiple_of(PAGE as usize), 0);
                Ok::<_, Unfit>(words)
            });
            Ok((*id, words?))
        };
        plan.outside.feeds.iter().map(words).collect::<Result<_>>().map(Feeds)
    }
}

/// Each series, with its words for all the bars.
pub(super) struct Feeds(Vec<(u32, Arc<Vec<u32>>)>);

impl Feeds {
    /// Writes one tile of each.
    pub fn write(&self, launch: &Launch, arena: &mut Store) -> Result<()> {
        self.0.iter().try_for_each(|(id, words)| {
            let at = id * launch.layout.series_stride + launch.layout.series_history;
            arena.write(at as usize, &words[launch.start as usize..launch.end as usize])
        })
    }
}

/// Passes on a cancellation, and counts no progress.
struct Silent<'a>(&'a dyn Watch);

impl Watch for Silent<'_> {
    fn advance(&self, _: f64) {}

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

impl Staged {
    /// The longer bars of a frame, on this engine, and how many of them are known on `bar`.
    pub fn longer(
        &self,
        resident: &Resident,
        frame: &Frame,
        bar: u32,
    ) -> Result<(Arc<Resident>, usize)> {
        let longer = resident.group(frame)?;
        let derived = || Derived { inner: true, ..Derived::default() };
        let upload = || Ok(Resident { derived: derived(), ..self.upload(&longer.bars)? });
        let uploaded: Result<_> = resident.derived.residents.get(frame, upload);
        Ok((uploaded?, longer.closed_by(bar as usize)))
    }

    /// Runs a plan's expressions on longer bars, and writes their values into its arena.
    pub(super) fn run_longer(
        &self,
        resident: &Resident,
        (plan, layout): (&Plan, Layout),
        arena: &mut Store,
        room: Room,
        watch: &dyn Watch,
    ) -> Result<()> {
        for longer in plan.outside.longer.iter().filter(|longer| longer.bars > 0) {
            let (bars, _) = self.longer(resident, &longer.frame, 0)?;
            let (graph, values, count) = (&*longer.graph, &longer.values[..], longer.count);
            let rows = Rows { graph, rules: &Rules::default(), values, count, warmup: None };
            let request = Request { keep: &longer.nodes, ..self.request(longer.bars) };
            self.in_batches(&bars, &[rows], request, room, |run| {
                run.tiles(&Terms::zeroed(), &Silent(watch), |run, tile| {
                    let places = run.rows.clone().flat_map(|row| {
                        let first = (layout.accounts + tile.start) as usize;
                        let first = first + row * longer.bars as usize;
                        longer.places.iter().map(move |&at| first + at as usize)
                    });
                    let places = run.plan.kept.iter().copied().zip(places);
                    run.copy_series(places, tile.len(), arena)
                })
            })?;
        }
        Ok(())
    }
}
