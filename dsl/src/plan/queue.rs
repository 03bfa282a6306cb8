//! The jobs of one launch, and the order in which they start.

#[derive(Default)]
pub struct Queue {
    places: Vec<u32>,
    /// Two numbers for each job. Jobs that are close in both should run close together.
    keys: Vec<[u32; 2]>,
    /// As [`super::Step::length`].
    pub length: u32,
}

/// A number's bits, with a 0 above each.
fn spaced(bits: u32) -> u32 {
    let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
    steps.into_iter().fold(bits, |bits, (by, kept)| (bits | bits << by) & kept)
}

impl Queue {
    pub fn reserve(&mut self, jobs: usize) {
        self.places.reserve(jobs);
        self.keys.reserve(jobs);
    }

    #[inline]
    pub fn push(&mut self, place: u32, key: [u32; 2]) {
        self.places.push(place);
        self.keys.push(key);
    }

    /// Appends the jobs' places. With `sort` they follow a Z-order curve through their keys, so
    /// that any stretch of them reads few series, whatever the size of the cache.
    pub fn write(&self, table: &mut Vec<u32>, sort: bool) {
        let bounds = [0, 1].map(|axis| {
            let keys = self.keys.iter().map(|key| key[axis]);
            keys.fold((u32::MAX, 0), |(least, most), key| (least.min(key), most.max(key)))
        });
        let widths =
            bounds.map(|(least, most)| u32::BITS - most.saturating_sub(least).leading_zeros());
        if !sort || widths == [0, 0] {
            return table.extend(&self.places);
        }
        // About as many cells as jobs, so that one counting pass sorts them.
        let bits = self.places.len().ilog2().clamp(2, 16);
        let cell = |key: &[u32; 2]| {
            let top = |axis: usize, bits| {
                (key[axis] - bounds[axis].0) >> widths[axis].saturating_sub(bits)
            };
            match widths[1] {
                0 => top(0, bits),
                _ => spaced(top(0, bits / 2)) << 1 | spaced(top(1, bits / 2)),
            }
        };
        let cells: Vec<u32> = self.keys.iter().map(cell).collect();
        let start = table.len();
        table.resize(start + cells.len(), 0);
        sort_by_cell(self.places.iter().copied(), &cells, 1 << bits, &mut table[start..]);
    }
}

/// A counting sort of some items, each in one of `count` cells.
pub fn sort_by_cell(
    items: impl Iterator<Item = u32>,
    cells: &[u32],
    count: usize,
    sorted: &mut [u32],
) {
    let (mut starts, mut end) = (vec![0; count], 0);
    cells.iter().for_each(|&cell| starts[cell as usize] += 1);
    for start in &mut starts {
        (*start, end) = (end, end + *start);
    }
    for (&cell, item) in cells.iter().zip(items) {
        sorted[starts[cell as usize] as usize] = item;
        starts[cell as usize] += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_in_the_queue_share_both_of_their_keys() {
        let mut queue = Queue::default();
        (0..64).for_each(|job| queue.push(job, [100 + job / 8, 7 + job % 8]));
        let mut table = vec![999];
        queue.write(&mut table, true);
        assert_eq!(table[..9], [999, 0, 1, 8, 9, 2, 3, 10, 11]);
        table.sort_unstable();
        assert!(table.into_iter().eq((0..64).chain([999])));
    }
}
