//! How many requests are in flight: few at first, more while the target keeps up, fewer when it slows.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;

const AT_FIRST: usize = 4;

pub struct Throttle {
    permits: Semaphore,
    limit: AtomicUsize,
    most: usize,
    fastest_micros: AtomicU64,
    /// How much slower than the fastest answer counts as a target under strain.
    tolerance: Duration,
}

impl Throttle {
    pub fn new(most: usize, timeout: Duration) -> Self {
        let limit = most.min(AT_FIRST);
        Self {
            permits: Semaphore::new(limit),
            limit: limit.into(),
            most,
            fastest_micros: u64::MAX.into(),
            tolerance: (timeout / 8).min(Duration::from_millis(500)),
        }
    }

    pub async fn admit<T, E>(&self, exchange: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let permit = self.permits.acquire().await;
        let started = Instant::now();
        // A hung route says nothing of load, and must not slow the others to a crawl.
        let answer = exchange.await?;
        let took = started.elapsed();
        let fastest = Duration::from_micros(
            self.fastest_micros
                .fetch_min(took.as_micros() as u64, Relaxed),
        );
        let step = |next: &dyn Fn(usize) -> Option<usize>| {
            self.limit.fetch_update(Relaxed, Relaxed, next).is_ok()
        };
        if took.saturating_sub(fastest) <= self.tolerance {
            if step(&|limit| (limit < self.most).then_some(limit + 1)) {
                self.permits.add_permits(1);
            }
        } else if let Ok(permit) = permit
            && step(&|limit| (limit > 2).then(|| limit - 1))
        {
            permit.forget();
        }
        Ok(answer)
    }
}
