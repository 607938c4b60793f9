//! A host like a web page: requests and jobs queue up, and are answered between frames on the same thread.

use crate::fixtures::*;
use crate::host::Host;
use geo_terrain::*;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// Only the page's fetcher ever sees this address.
pub const SITE: &str = "http://localhost";

type Queue<In, Out> = Arc<Mutex<Vec<(In, Completion<Out>)>>>;

pub struct Page {
    pub options: SourceOptions,
    pub requests: Queue<FetchRequest, FetchResult>,
    pub jobs: Queue<Job, JobOutput>,
    server: Box<dyn Fn(&FetchRequest) -> FetchResult>,
    pub sent: Vec<FetchRequest>,
    /// The name of each job that has run, and the length of its bytes.
    pub done: Vec<(String, usize)>,
}

pub fn found(body: impl Into<Vec<u8>>) -> FetchResult {
    Ok(FetchResponse::new(200, body.into()))
}

pub fn status(status: u16) -> FetchResult {
    Ok(FetchResponse::new(status, Vec::new()))
}

pub fn tile_of(request: &FetchRequest) -> TileId {
    let numbers: Vec<u32> =
        request.url.split(['/', '.']).filter_map(|part| part.parse().ok()).collect();
    TileId::new(numbers[0] as u8, numbers[1], numbers[2])
}

pub fn template() -> String {
    format!("{SITE}/{{z}}/{{x}}/{{y}}.png")
}

fn assert_no_thread_was_started() {
    // Other systems do not list a process's threads as files.
    for thread in std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
        let name = std::fs::read_to_string(thread.path().join("comm")).unwrap_or_default();
        assert!(!name.starts_with("terrain-"), "{name}");
    }
}

impl Page {
    pub fn new(server: impl Fn(&FetchRequest) -> FetchResult + 'static) -> Self {
        let (requests, jobs, mut options) = (Queue::default(), Queue::default(), options());
        let (own_requests, own_jobs) = (requests.clone(), jobs.clone());
        options.fetcher =
            Some(Arc::new(move |request, done| own_requests.lock().unwrap().push((request, done))));
        options.job_runner =
            Some(Arc::new(move |job, done| own_jobs.lock().unwrap().push((job, done))));
        Self {
            options,
            requests,
            jobs,
            server: Box::new(server),
            sent: Vec::new(),
            done: Vec::new(),
        }
    }

    /// Answers all that is queued, the latest first. Jobs and outputs cross as bytes.
    pub fn between_frames(&mut self) {
        let requests = std::mem::take(&mut *self.requests.lock().unwrap());
        for (request, done) in requests.into_iter().rev() {
            done.complete((self.server)(&request));
            self.sent.push(request);
        }
        let jobs = std::mem::take(&mut *self.jobs.lock().unwrap());
        for (job, done) in jobs.into_iter().rev() {
            let message = job.to_bytes();
            self.done.push((job.to_string(), message.len()));
            let reply = Job::from_bytes(&message).unwrap().run().to_bytes();
            done.complete(JobOutput::from_bytes(&reply).unwrap());
        }
    }

    /// Calls `frame` until it gives something.
    pub fn until<T>(&mut self, mut frame: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(result) = frame() {
                assert_no_thread_was_started();
                return result;
            }
            assert!(start.elapsed() < Duration::from_secs(300), "it never ends");
            self.between_frames();
        }
    }

    pub fn finish<T: Send + 'static>(&mut self, mut call: Deferred<T>) -> Result<T, Error> {
        self.until(|| call.poll().map(drop));
        call.wait()
    }

    pub fn open(&mut self, source: &str) -> Result<TerrainSource, Error> {
        self.finish(TerrainSource::start_open(source, &self.options))
    }

    pub fn elevation(&mut self, source: &str) -> Result<Option<Elevation>, Error> {
        let mut answer = ElevationService::new(self.open(source)?)?.request(LON, LAT);
        self.until(|| answer.poll().cloned())
    }

    pub fn settle(&mut self, host: &mut Host) {
        host.settle_with(|_| self.between_frames());
        assert_no_thread_was_started();
    }

    pub fn has_run(&self, verb: &str) -> bool {
        self.done.iter().any(|(name, _)| name.starts_with(verb))
    }
}
