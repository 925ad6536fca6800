//! How many requests are in flight: few at first, more while the target keeps up, fewer when it slows.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, RwLock, Semaphore};
use tokio::time::timeout;

const AT_FIRST: usize = 4;
/// How long a burst waits for the requests in flight, and how long it then holds back new ones.
const LONGEST_QUIET: Duration = Duration::from_millis(1500);

pub struct Throttle {
    permits: Semaphore,
    limit: AtomicUsize,
    most: usize,
    fastest_micros: AtomicU64,
    /// How much slower than the fastest answer counts as a target under strain.
    tolerance: Duration,
    /// Shared by the requests in flight. A burst takes it alone.
    traffic: RwLock<()>,
    burst: Mutex<()>,
    is_one_at_a_time: AtomicBool,
    only_request: Mutex<()>,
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
            traffic: RwLock::default(),
            burst: Mutex::default(),
            is_one_at_a_time: false.into(),
            only_request: Mutex::default(),
        }
    }

    /// From now on, nothing gets past the throttle, and it lets one request through at a time.
    pub fn go_one_at_a_time(&self) {
        self.is_one_at_a_time.store(true, Relaxed);
    }

    pub fn is_one_at_a_time(&self) -> bool {
        self.is_one_at_a_time.load(Relaxed)
    }

    /// Starts `burst` once the target is at rest, and holds back other requests for a while.
    /// Other bursts are held back for as long, or to its end if it `is_timed`.
    /// The requests of the burst have to skip the throttle.
    pub async fn in_quiet<T>(&self, is_timed: bool, burst: impl Future<Output = T>) -> T {
        let turn = self.burst.lock().await;
        let quiet = timeout(LONGEST_QUIET, self.traffic.write()).await;
        let mut burst = std::pin::pin!(burst);
        if let Ok(outcome) = timeout(LONGEST_QUIET, &mut burst).await {
            return outcome;
        }
        drop(quiet);
        let _turn = is_timed.then_some(turn);
        burst.await
    }

    pub async fn admit<T, E>(
        &self,
        skips: bool,
        exchange: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let _only = if self.is_one_at_a_time() {
            Some(self.only_request.lock().await)
        } else {
            None
        };
        if skips || self.is_one_at_a_time() {
            return exchange.await;
        }
        let permit = self.permits.acquire().await;
        let _in_flight = self.traffic.read().await;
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
