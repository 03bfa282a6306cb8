//! Moves batches of rows from their source, through the engine, to ranking and writing.

use std::thread;

/// The three stages. `make` and `finish` are the host's work, and `compute` is the engine's.
pub struct Pipeline<Make, Compute, Finish> {
    /// Gives the next batch, and whether another may follow it.
    pub make: Make,
    pub compute: Compute,
    pub finish: Finish,
    /// Whether to do the host's work for the neighbouring batches while the engine has one. That
    /// pays only for an engine that leaves the cores idle.
    pub overlap: bool,
}

impl<Make, Compute, Finish> Pipeline<Make, Compute, Finish> {
    /// Every batch that was computed is finished, in order, even if a later one fails.
    pub fn run<Made, Done, E>(self) -> Result<(), E>
    where
        Make: FnMut() -> Result<(Made, bool), E> + Send,
        Compute: FnMut(Made) -> Result<Done, E>,
        Finish: FnMut(Done) -> Result<(), E> + Send,
        Made: Send,
        Done: Send,
        E: Send,
    {
        let Self { mut make, mut compute, mut finish, overlap } = self;
        let mut next = Some(make());
        let mut unfinished = None;
        let result = loop {
            let (batch, more) = match next {
                Some(Ok(made)) => made,
                Some(Err(error)) => break Err(error),
                None => break Ok(()),
            };
            let previous = unfinished.take();
            let has_host_work = more || previous.is_some();
            let host_work = || {
                previous.map(&mut finish).transpose()?;
                Ok(more.then(&mut make))
            };
            let (computed, following) = if overlap && has_host_work {
                thread::scope(|scope| {
                    let host = scope.spawn(host_work);
                    let computed = compute(batch);
                    (computed, host.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                })
            } else {
                let following = host_work()?;
                (compute(batch), Ok(following))
            };
            next = following?;
            unfinished = Some(computed?);
        };
        unfinished.map(finish).transpose()?;
        result
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    /// Runs batches 0 to 4, failing in one stage at batch 2. Gives the batches that were finished.
    fn run(failing: &'static str, overlap: bool) -> (Result<(), &'static str>, Vec<u32>) {
        let through =
            |stage, batch| if stage == failing && batch == 2 { Err(stage) } else { Ok(batch) };
        let (mut batches, mut finished) = (0.., Vec::new());
        let result = Pipeline {
            make: || through("make", batches.next().unwrap()).map(|batch| (batch, batch < 4)),
            compute: |batch| through("compute", batch),
            finish: |batch| through("finish", batch).map(|batch| finished.push(batch)),
            overlap,
        }
        .run();
        (result, finished)
    }

    #[test]
    fn batches_finish_in_order_up_to_the_first_failure() {
        for overlap in [false, true] {
            assert_eq!(run("nothing", overlap), (Ok(()), vec![0, 1, 2, 3, 4]));
            for stage in ["make", "compute", "finish"] {
                assert_eq!(run(stage, overlap), (Err(stage), vec![0, 1]), "overlap: {overlap}");
            }
        }
    }

    #[test]
    fn a_batch_is_finished_while_the_next_is_computed() {
        let (tell, hear) = mpsc::channel();
        let mut batches = 0..;
        let result = Pipeline {
            make: || Ok(batches.next().map(|batch| (batch, batch == 0)).unwrap()),
            compute: |batch| {
                // Finishing the first batch waits for this.
                if batch == 1 {
                    tell.send(()).unwrap();
                }
                Ok(batch)
            },
            finish: move |batch| match batch {
                0 => hear.recv_timeout(Duration::from_secs(60)),
                _ => Ok(()),
            },
            overlap: true,
        }
        .run();
        assert_eq!(result, Ok(()));
    }
}
