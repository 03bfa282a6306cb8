//! A reader of OBP1 with all of its loader's checks, written from the format's description alone.

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub kind: u32,
    pub offset: u32,
    pub capacity: u32,
    pub aux: u32,
}

#[derive(Debug)]
pub struct Loaded {
    /// Opcodes and operands.
    pub code: Vec<(u32, u32)>,
    pub constants: Vec<f32>,
    pub slots: Vec<Slot>,
    pub names: Vec<String>,
    pub defaults: Vec<f32>,
    pub locals: u32,
}

type Checked<T> = Result<T, &'static str>;

fn ensure(holds: bool, fault: &'static str) -> Checked<()> {
    holds.then_some(()).ok_or(fault)
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn bytes(&mut self, count: usize) -> Checked<&[u8]> {
        self.0.split_off(..count).ok_or("length")
    }

    fn words(&mut self, count: u32) -> Checked<Vec<u32>> {
        let words = self.bytes(4 * count as usize)?.as_chunks().0;
        Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    fn floats(&mut self, count: u32) -> Checked<Vec<f32>> {
        let floats: Vec<f32> = self.words(count)?.into_iter().map(f32::from_bits).collect();
        ensure(floats.iter().all(|value| value.is_finite()), "not finite").map(|()| floats)
    }
}

pub fn load(bytes: &[u8]) -> Checked<Loaded> {
    let mut reader = Reader(bytes);
    ensure(reader.bytes(4)? == b"OBP1", "magic")?;
    let [version, instructions, constants, slots, params, locals, state, peak] =
        reader.words(8)?.try_into().unwrap();
    ensure(version == 1, "version")?;
    ensure((1..=6144).contains(&instructions), "instructions")?;
    ensure(state <= 8192, "state")?;
    let code = reader.words(instructions)?.iter().map(|w| (w >> 24, w & 0xff_ffff)).collect();
    let constants = reader.floats(constants)?;
    let table = reader.words(4 * slots)?;
    let slot = |index: u32| {
        let [kind, offset, capacity, aux] =
            [0, 1, 2, 3].map(|i| table[(i * slots + index) as usize]);
        Slot { kind, offset, capacity, aux }
    };
    let slots = (0..slots).map(slot).collect();
    let defaults = reader.floats(params)?;
    let mut names = Vec::new();
    for _ in 0..params {
        let length = u16::from_le_bytes(reader.bytes(2)?.try_into().unwrap());
        names.push(str::from_utf8(reader.bytes(length.into())?).map_err(|_| "name")?.to_owned());
    }
    ensure(reader.0.is_empty(), "length")?;

    let loaded = Loaded { code, constants, slots, names, defaults, locals };
    ensure(loaded.state_floats()? == state, "state")?;
    ensure(loaded.peak_depth()? == peak, "peak")?;
    Ok(loaded)
}

impl Loaded {
    fn state_floats(&self) -> Checked<u32> {
        let mut total = 0;
        for &Slot { kind, offset, capacity, aux } in &self.slots {
            let capacities = if matches!(kind, 3 | 5) { 1..=4096 } else { 0..=0 };
            ensure(capacities.contains(&capacity), "capacity")?;
            ensure(offset == total, "overlap")?;
            ensure(aux >> 16 < 5, "operand")?;
            total += [2, 2, 4, 1 + capacity, 3, 0].get(kind as usize).ok_or("kind")?;
        }
        Ok(total)
    }

    fn peak_depth(&self) -> Checked<u32> {
        let (mut depth, mut peak) = (0u32, 0);
        let halt = self.code.iter().position(|&(opcode, _)| opcode == 49);
        ensure(halt == Some(self.code.len() - 1), "halt")?;
        for &(opcode, operand) in &self.code {
            let below = |end: usize| (operand as usize) < end;
            let slot = |kind| self.slots.get(operand as usize).is_some_and(|s| s.kind == kind);
            let (valid, pops, pushes) = match opcode {
                0 => (below(self.constants.len()), 0, 1),
                1 => (below(self.defaults.len()), 0, 1),
                2 => (operand < 5, 0, 1),
                3 => (operand >> 16 < 5, 0, 1),
                4 => (operand < 4, 0, 1),
                5 => (operand < self.locals, 0, 1),
                6 => (operand < self.locals, 1, 0),
                7..=10 | 13 | 14 | 17..=24 => (true, 2, 1),
                11 | 12 | 15 | 16 | 25 => (true, 1, 1),
                26 | 30..=33 => (slot(3), 2, 1),
                27 => (slot(0), 2, 1),
                28 => (slot(2), 2, 1),
                29 => (slot(1), 1, 1),
                34 | 35 => (slot(4), 2, 1),
                36..=40 => (slot(5), 1, 1),
                41..=48 => (true, 1, 0),
                49 => (true, 0, 0),
                _ => return Err("opcode"),
            };
            ensure(valid, "operand")?;
            depth = depth.checked_sub(pops).ok_or("underflow")? + pushes;
            peak = peak.max(depth);
        }
        ensure(depth == 0 && peak <= 32, "stack").map(|()| peak)
    }
}
