//! Gives a plan what is not in the resident bars: inputs, the clock, and values on longer bars.

use std::sync::{Arc, Mutex};

use data::Longer;
use dsl::graph::{Graph, Node, NodeId, Rules};
use dsl::plan::{Feed, Plan, Request, Rows};
use dsl::timeline::{Frame, Timeline, Unfit};
use vm::BLOCK;
use vm::memory::{Launch, Layout};

use crate::batch::ArenaSlot;
use crate::buffer::Buffer;
use crate::pool::{PooledBuffer, lock};
use crate::series::Kept;
use crate::{Resident, Result, Runtime, Silent, Watch};

/// The entries that a cache holds. A strategy seldom needs more, and each is as long as the bars.
const CACHED: usize = 32;

/// What has been worked out from one set of bars, and is the same for every strategy.
#[derive(Default)]
pub struct Derived {
    feeds: Cache<Feed, PooledBuffer>,
    groups: Cache<Frame, Longer>,
    residents: Cache<Frame, Resident>,
    /// The bars are themselves longer ones.
    inner: bool,
}

impl Derived {
    pub fn is_inner(&self) -> bool {
        self.inner
    }
}

struct Cache<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + PartialEq, V> Cache<K, V> {
    fn get<E>(&self, key: &K, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        let mut entries = lock(&self.0);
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
        self.derived.groups.get(frame, || frame.group(self.bars()))
    }

    /// What `roots` need to know of the bars and the bound inputs.
    pub fn timeline(
        &self,
        graph: &Graph,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> Result<Timeline> {
        let mut timeline = Timeline::given(self.given());
        self.cover(&mut timeline, graph, roots)?;
        Ok(timeline)
    }

    fn cover(
        &self,
        timeline: &mut Timeline,
        graph: &Graph,
        roots: impl IntoIterator<Item = NodeId>,
    ) -> Result<()> {
        if self.has_bars() {
            timeline.cover(graph, roots, self.bars(), |frame| self.group(frame))?;
        }
        Ok(())
    }
}

/// Each series that a plan is fed, with its values on all the bars.
pub(super) type Feeds = Vec<(u32, Arc<PooledBuffer>)>;

impl Runtime {
    /// The timeline of a request. What it reads is uploaded now, so that its plans allow for that.
    pub(super) fn gather(
        &self,
        resident: &Resident,
        batch: &[Rows],
        request: &Request,
    ) -> Result<Timeline> {
        let mut timeline = Timeline::given(resident.given());
        for &Rows { graph, rules, .. } in batch {
            let roots = || rules.nodes().chain(request.keep.iter().copied());
            resident.cover(&mut timeline, graph, roots())?;
            let reached = graph.reached(roots());
            for id in graph.ids().filter(|id| reached[id.index()]) {
                let feed = match *graph.node(id) {
                    Node::Input(ref name) => Feed::Input(name.clone()),
                    Node::Clock(part) => Feed::Clock(part, graph.zone.clone()),
                    Node::On { interval, .. } => {
                        self.longer(resident, &Frame::of(graph, interval), 0)?;
                        Feed::Closed(Frame::of(graph, interval))
                    }
                    _ => continue,
                };
                self.feed_values(resident, &feed)?;
            }
        }
        Ok(timeline)
    }

    /// In whole blocks.
    fn feed_values(&self, resident: &Resident, feed: &Feed) -> Result<Arc<PooledBuffer>> {
        let is_it = |name: &String| matches!(feed, Feed::Input(wanted) if wanted.name == *name);
        if let Some(input) = resident.inputs.iter().find(|input| is_it(&input.name)) {
            return Ok(input.values.clone());
        }
        resident.derived.feeds.get(feed, || {
            let mut words = feed.words(resident.bars())?;
            words.resize(words.len().next_multiple_of(BLOCK as usize), 0);
            let mut values = self.hold(words.len())?;
            values.write(0, &words)?;
            Ok(values)
        })
    }

    pub(super) fn feeds(&self, resident: &Resident, plan: &Plan) -> Result<Feeds> {
        let values = |(feed, id): &(Feed, u32)| Ok((*id, self.feed_values(resident, feed)?));
        plan.outside.feeds.iter().map(values).collect()
    }

    /// Writes one tile of each feed.
    pub(super) fn feed(&self, feeds: &Feeds, launch: &Launch, arena: &mut Buffer) -> Result<()> {
        for (id, values) in feeds {
            let tile = values.view().part(0..1, launch.start as usize..launch.end as usize);
            let at = id * launch.layout.series_stride + launch.layout.series_history;
            // SAFETY: `in_batches` has checked that the bars are this engine's.
            unsafe { self.copy(tile, arena, at as usize, 0) }?;
        }
        Ok(())
    }

    /// The longer bars of a frame, on this engine, and how many of them are known on `bar`.
    pub fn longer(
        &self,
        resident: &Resident,
        frame: &Frame,
        bar: u32,
    ) -> Result<(Arc<Resident>, usize)> {
        let longer = resident.group(frame)?;
        let derived = || Arc::new(Derived { inner: true, ..Derived::default() });
        let upload = || {
            let mut resident = self.upload(&longer.bars)?;
            resident.derived = derived();
            Ok(resident)
        };
        let uploaded: Result<_> = resident.derived.residents.get(frame, upload);
        Ok((uploaded?, longer.closed_by(bar as usize)))
    }

    /// Runs a plan's expressions on longer bars, and writes their values into its arena.
    pub(super) fn run_longer(
        &self,
        resident: &Resident,
        (plan, layout): (&Plan, Layout),
        arena: &mut Buffer,
        slot: ArenaSlot,
        watch: &dyn Watch,
    ) -> Result<()> {
        for longer in plan.outside.longer.iter().filter(|longer| longer.bars > 0) {
            let (bars, _) = self.longer(resident, &longer.frame, 0)?;
            let (graph, values, count) = (&*longer.graph, &longer.values[..], longer.count);
            let rows = Rows { graph, rules: &Rules::default(), values, count, warmup: None };
            let request = Request { keep: &longer.nodes, ..self.request(longer.bars) };
            let stride = longer.bars as usize;
            self.in_batches(&bars, &[rows], request, slot, |run| {
                run.kept_views(0, &Silent(watch), |Kept { node, row, bar }, view| {
                    let at = (layout.accounts + bar) as usize + longer.places[node] as usize;
                    // SAFETY: both are this engine's arenas.
                    unsafe { self.copy(view, arena, at + row * stride, stride) }
                })
            })?;
        }
        Ok(())
    }
}
