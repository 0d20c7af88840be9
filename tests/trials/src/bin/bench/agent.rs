//! Takes an agent through one turn, a call at a time.

use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use tenon_harness::{Step, World, processes};

use crate::milliseconds;

pub struct Turn<'a> {
    world: &'a World,
    child: Child,
    /// The model's side: when a request came, what it said, and where the reply goes.
    requests: Receiver<(Instant, String, Sender<Step>)>,
    arrivals: Sender<(Instant, String, Sender<Step>)>,
    waiting: Option<Sender<Step>>,
    /// From the start of the process to its first request, in milliseconds.
    pub start_up: f64,
}

impl<'a> Turn<'a> {
    pub fn tenon(world: &'a World) -> Self {
        Self::start(world, world.command(&["run", "--approve", "sandboxed", "Go."]))
    }

    pub fn start(world: &'a World, mut command: Command) -> Self {
        let (arrivals, requests) = channel();
        expect_request(world, arrivals.clone());
        let began = Instant::now();
        let errors =
            if std::env::var_os("TENON_LOG").is_some() { Stdio::inherit() } else { Stdio::null() };
        let child = command.stdout(Stdio::null()).stderr(errors).spawn().unwrap();
        let (at, _, reply) = requests.recv().unwrap();
        Self {
            world,
            child,
            requests,
            arrivals,
            waiting: Some(reply),
            start_up: milliseconds(at - began),
        }
    }

    /// The milliseconds from sending the call to the next request, and the call's result.
    pub fn take(&mut self, step: Step) -> (f64, String) {
        self.world.model.take_requests();
        expect_request(self.world, self.arrivals.clone());
        let began = Instant::now();
        self.waiting.take().unwrap().send(step).unwrap();
        let (at, result, reply) = self.requests.recv().unwrap();
        self.waiting = Some(reply);
        (milliseconds(at - began), result)
    }

    /// The resident megabytes of the agent's process, and of all those below it.
    pub fn megabytes(&self) -> (f64, f64) {
        let resident = |pid: u32| {
            let output =
                Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output().unwrap();
            String::from_utf8_lossy(&output.stdout).trim().parse().unwrap_or(0.0) / 1024.0
        };
        (
            resident(self.child.id()),
            processes::descendants(self.child.id()).iter().map(|it| resident(it.0)).sum(),
        )
    }
}

fn expect_request(world: &World, arrivals: Sender<(Instant, String, Sender<Step>)>) {
    world.model.respond(move |request| {
        let (reply, step) = channel();
        arrivals.send((request.at, request.news().join("\n"), reply)).unwrap();
        step.recv().unwrap_or_default()
    });
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let children = processes::descendants(self.child.id());
        processes::signal("-TERM", self.child.id());
        self.child.wait().unwrap();
        // Not every agent takes its children along.
        children.iter().for_each(|it| processes::end(it.0));
    }
}
