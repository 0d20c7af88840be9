//! Decides where one command may connect to.

mod gate;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::gate::Gate;

/// Asks about a destination: `host`, `host:port` off the web's two ports, or a socket's path.
pub type Ask = Arc<dyn Fn(String) -> BoxFuture<'static, bool> + Send + Sync>;

/// Each destination is asked about once, and one at a time.
#[derive(Default)]
pub struct Permits {
    ask: Option<Ask>,
    answers: Mutex<BTreeMap<String, bool>>,
    /// Held during a question. It sums up the time that questions have taken.
    waited: tokio::sync::Mutex<Duration>,
    /// Cancelled when the command has ended, which withdraws its questions.
    pub ended: CancellationToken,
}

impl Permits {
    pub fn new(ask: Option<Ask>) -> Self {
        Self { ask, ..Self::default() }
    }

    pub async fn allows(&self, destination: String) -> bool {
        let known = || self.answers.lock().get(&destination).copied();
        if let Some(answer) = known() {
            return answer;
        }
        let mut waited = self.waited.lock().await;
        if let Some(answer) = known() {
            return answer;
        }
        let began = Instant::now();
        let answer = match &self.ask {
            Some(ask) => {
                self.ended.run_until_cancelled(ask(destination.clone())).await == Some(true)
            }
            None => false,
        };
        *waited += began.elapsed();
        self.answers.lock().insert(destination, answer);
        answer
    }

    pub fn refused(&self) -> Vec<String> {
        self.answers.lock().iter().filter(|it| !it.1).map(|it| it.0.clone()).collect()
    }

    /// Sleeps for `time`, not counting what the user takes to answer.
    pub async fn sleep(&self, time: Duration) {
        let began = Instant::now();
        loop {
            let end = began + time + *self.waited.lock().await;
            if end <= Instant::now() {
                return;
            }
            tokio::time::sleep_until(end).await;
        }
    }
}

pub fn is_local(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback() || ip.to_canonical().is_unspecified()
}

/// A cloud machine hands out its credentials on such an address.
pub fn is_link_local(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}
