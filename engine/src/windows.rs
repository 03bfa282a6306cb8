//! Backtests on many windows of the bars, in one pass over them.
//!
//! Indicators read every earlier bar, so a call for each window would be quadratic. Here each
//! tile's series are made once, and the broker is launched on it once for each window that it
//! touches, with that window's own copy of the accounts. A window starts from a copy of the
//! *trunk*, which has stayed flat since the first bar. So it has the bits of a call of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use dsl::plan::{Request, Rows, Shortcuts};
use vm::LANES;
use vm::memory::{Launch, Layout};
use vm::record::{Terms, Totals};

use crate::batch::{ArenaSlot, Run};
use crate::work::Work;
use crate::{Resident, Result, Runtime, Silent, Trace, Watch};

/// The copies of the accounts that have a fixed use. A window ends in the second.
const TRUNK: u32 = 0;
const ENDING: u32 = 1;

/// The most accounts in one plan, copies included.
const MOST_ACCOUNTS: usize = 1 << 17;
/// Shorter tiles would be mostly launches.
const SHORTEST_TILE: u32 = 1 << 12;

/// The windows of some rows. Those of the same rows that start on one bar share their accounts until they end.
struct Schedule {
    /// In the order of their first bars.
    groups: Vec<Group>,
    /// Copies of the accounts that were used, and are free again.
    free: Vec<u32>,
    /// The last copy that was ever used.
    used: u32,
}

struct Group {
    /// One row of the plan, or all of them.
    row: Option<usize>,
    from: u32,
    /// The end and the number of each window that is not finished, the latest first.
    ends: Vec<(u32, usize)>,
    /// Its copy of the accounts, once it has outlasted a tile.
    copy: Option<u32>,
}

impl Schedule {
    /// From each window's number, its row and its bars.
    fn new<'a>(windows: impl Iterator<Item = (usize, Option<usize>, &'a Range<u32>)>) -> Self {
        let mut starts = BTreeMap::<_, Vec<_>>::new();
        for (number, row, bars) in windows {
            starts.entry((bars.start, row)).or_default().push((bars.end, number));
        }
        let group = |((from, row), mut ends): (_, Vec<(u32, usize)>)| {
            ends.sort_unstable_by(|a, b| b.cmp(a));
            Group { row, from, ends, copy: None }
        };
        Self { groups: starts.into_iter().map(group).collect(), free: vec![], used: ENDING }
    }

    /// The copies that it needs besides the trunk: one for each group that is open at once.
    fn copies(&self) -> u32 {
        let mut ends: Vec<_> = self.groups.iter().map(|group| group.ends[0].0).collect();
        ends.sort_unstable();
        let open =
            |(at, group): (usize, &Group)| at + 1 - ends.partition_point(|&to| to <= group.from);
        ENDING + self.groups.iter().enumerate().map(open).max().unwrap_or(0) as u32
    }
}

impl Runtime {
    /// For each of `windows`, the totals of every row. They take the place of the bars of `terms`.
    pub fn totals_within(
        &self,
        resident: &Resident,
        rows: &Rows,
        (terms, windows): (&Terms, &[Range<u32>]),
        watch: &dyn Watch,
    ) -> Result<Vec<Vec<Totals>>> {
        let schedule =
            || Schedule::new((0..).zip(windows).map(|(number, bars)| (number, None, bars)));
        let request = self.request_within(windows.iter(), schedule().copies());
        let mut all = vec![vec![Totals::default(); rows.count]; windows.len()];
        self.in_few_accounts(resident, rows, request, |run, rows| {
            let watch = Repeated(watch, windows.len());
            run.windows(terms, schedule(), &watch, |run, window, has_ended| {
                if has_ended { run.totals(&mut all[window][rows.clone()]) } else { Ok(()) }
            })
        })?;
        Ok(all)
    }

    /// Runs each of `windows` with the one row that it names, and hands `each` its number and its
    /// trace. No two windows of a row may start on the same bar.
    pub fn traces_within(
        &self,
        resident: &Resident,
        rows: &Rows,
        (terms, windows): (&Terms, &[(usize, Range<u32>)]),
        watch: &dyn Watch,
        mut each: impl FnMut(usize, Trace),
    ) -> Result<()> {
        let schedule = |rows: &Range<usize>| {
            let own = windows.iter().enumerate().filter(|(_, window)| rows.contains(&window.0));
            Schedule::new(own.map(|(number, (row, bars))| (number, Some(row - rows.start), bars)))
        };
        let copies = schedule(&(0..rows.count)).copies();
        let request = self.request_within(windows.iter().map(|window| &window.1), copies);
        // A row's job is found by its number.
        let shortcuts = Shortcuts { reorder: false, ..request.shortcuts };
        let mut logs = vec![Vec::new(); windows.len()];
        let request = Request { log: true, shortcuts, ..request };
        self.in_few_accounts(resident, rows, request, |run, rows| {
            run.windows(terms, schedule(&rows), &Silent(watch), |run, window, has_ended| {
                let (row, Range { start: from, end: to }) = windows[window].clone();
                run.read_log(row - rows.start, &mut logs[window])?;
                if has_ended {
                    let (log, terms) =
                        (std::mem::take(&mut logs[window]), Terms { from, to, ..*terms });
                    let totals = run.totals_of(row - rows.start)?;
                    each(window, Trace::of(totals, log, &terms, resident.bars()));
                }
                Ok(())
            })
        })
    }

    fn request_within<'a>(
        &self,
        windows: impl ExactSizeIterator<Item = &'a Range<u32>>,
        spare_accounts: u32,
    ) -> Request<'static> {
        let (count, bars) = (windows.len() as u32, windows.map(|bars| bars.end).max().unwrap_or(0));
        // A window goes through all of its first tile and its last, so tiles are about as short.
        let longest_tile = (bars / count.max(1) * 2).max(SHORTEST_TILE);
        Request { trade: true, spare_accounts, longest_tile, ..self.request(bars) }
    }

    /// As [`in_batches`](Self::in_batches). `work` is also told which of `rows` it has.
    fn in_few_accounts(
        &self,
        resident: &Resident,
        rows: &Rows,
        request: Request,
        mut work: impl FnMut(&mut Run, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let most = (MOST_ACCOUNTS / (1 + request.spare_accounts as usize)).max(1);
        (0..rows.count).step_by(most).try_for_each(|first| {
            let some = rows.part(first, most.min(rows.count - first));
            self.in_batches(resident, &[some], request, ArenaSlot::Main, |run| {
                work(run, first + run.rows.start..first + run.rows.end)
            })
        })
    }
}

impl Run<'_> {
    /// Runs every window. After each launch for one, `after` is told its number and if it has ended.
    fn windows(
        &mut self,
        terms: &Terms,
        Schedule { mut groups, mut free, mut used }: Schedule,
        watch: &dyn Watch,
        mut after: impl FnMut(&Self, usize, bool) -> Result<()>,
    ) -> Result<()> {
        self.each_tile(terms, watch, |run, steps, tile| {
            let (&broker, market) = steps.split_last().expect("the broker has the last step");
            // SAFETY: they are the plan's own steps, in order.
            unsafe { run.launch(market, watch) }?;
            let mut waiting = None;
            for Group { row, from, ends, copy } in groups.iter_mut() {
                let Some(&(last, window)) = ends.first() else { continue };
                if *from >= tile.end {
                    waiting = Some(*from..last);
                    break;
                }
                let source = copy.unwrap_or(TRUNK);
                while let Some((to, window)) = ends.pop_if(|&mut (to, _)| to <= tile.end) {
                    run.trade(broker, *row, [source, ENDING], *from..to, watch)?;
                    after(run, window, true)?;
                }
                if ends.is_empty() {
                    free.extend(copy.take());
                    continue;
                }
                let own = *copy.get_or_insert_with(|| {
                    used += u32::from(free.is_empty());
                    free.pop().unwrap_or(used)
                });
                run.trade(broker, *row, [source, own], *from..last, watch)?;
                after(run, window, false)?;
            }
            // Any window that is yet to start keeps the trunk flat.
            waiting.map_or(Ok(()), |bars| run.trade(broker, None, [TRUNK; 2], bars, watch))
        })
    }

    /// Launches the broker on one copy of the accounts, which is first made equal to another.
    fn trade(
        &mut self,
        broker @ Work { launch, .. }: Work,
        row: Option<usize>,
        [source, copy]: [u32; 2],
        bars: Range<u32>,
        watch: &dyn Watch,
    ) -> Result<()> {
        let (all, layout) = (self.plan.accounts.clone(), self.layout);
        let start = |copy: u32| layout.accounts + copy * (all.end - all.start) as u32;
        assert!(start(copy) + all.end as u32 <= layout.totals, "the plan has room for the copy");
        let (jobs, words) = self.place(&launch, row);
        if source != copy {
            let [from, to] = [source, copy].map(|copy| start(copy) as usize + words.start);
            self.copy_within(from..from + words.len(), to)?;
        }
        let launch = Launch {
            terms: Terms { from: bars.start, to: bars.end, ..launch.terms },
            layout: Layout { accounts: start(copy), ..layout },
            jobs: jobs.start,
            job_count: jobs.len() as u32,
            ..launch
        };
        // SAFETY: the tile's series are made, and these accounts have been through the tiles before.
        unsafe { self.launch(&[Work { launch, ..broker }], watch) }
    }

    /// The broker's jobs that run one row or all, and their words among the accounts.
    fn place(&self, broker: &Launch, row: Option<usize>) -> (Range<u32>, Range<usize>) {
        let Range { start, end } = self.plan.accounts;
        // A stepped row takes its whole group along.
        let rows_a_job = if broker.job_count as usize == self.rows.len() { 1 } else { LANES };
        let job = row.map(|row| row as u32 / rows_a_job);
        let jobs = job.map_or(0..broker.job_count, |job| job..job + 1);
        let word =
            |job| (start + (end - start) / u64::from(broker.job_count) * u64::from(job)) as usize;
        (broker.jobs + jobs.start..broker.jobs + jobs.end, word(jobs.start)..word(jobs.end))
    }
}

/// Counts each row once for each of so many windows.
struct Repeated<'a>(&'a dyn Watch, usize);

impl Watch for Repeated<'_> {
    fn advance(&self, rows: f64) {
        self.0.advance(rows * self.1 as f64);
    }

    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
