//! What the crate does around a host's fetcher.

use crate::fixtures::*;
use crate::page::*;
use geo_terrain::*;
use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

fn one_tile(server: impl Fn(&FetchRequest) -> FetchResult + 'static) -> Page {
    let mut page = Page::new(server);
    (page.options.max_zoom, page.options.api_key) = (Some(0), Some("SECRET".into()));
    page
}

#[test]
fn passing_faults_are_retried_and_others_are_not() {
    let busy = FetchError::Transient("busy".into());
    for (fault, tries) in [
        (busy, 3),
        (FetchError::TimedOut, 3),
        (FetchError::Permanent("no".into()), 1),
        (FetchError::TooLarge, 1),
    ] {
        let failures = Cell::new(2);
        let mut page = one_tile(move |_| match failures.replace(failures.get() - 1) {
            1.. => Err(fault.clone()),
            _ => found(level_png(7.0)),
        });
        page.options.retry = eager(5);
        assert_eq!(page.elevation(&template()).is_ok(), tries == 3);
        assert_eq!(page.sent.len(), tries);
    }
}

#[test]
fn a_request_that_is_never_answered_times_out_and_is_cancelled() {
    let mut page = one_tile(|_| status(404));
    page.options.timeout = Duration::from_millis(30);
    let source = TerrainSource::open(&template(), &page.options).unwrap();
    let fault = elevation(&source, LON, LAT).unwrap_err();
    assert!(fault.to_string().contains("timed out"), "{fault}");
    assert!(page.requests.lock().unwrap()[0].1.is_cancelled());
}

#[test]
fn a_fetchers_words_and_panics_show_no_key() {
    let url = format!("{SITE}/hush/{{z}}/{{x}}/{{y}}.png?key={{key}}");
    let mut page = one_tile(|request| {
        Err(FetchError::Permanent(format!("cannot get '{}' today", request.url)))
    });
    let refusal = page.elevation(&url).unwrap_err().to_string();
    assert!(
        page.sent[0].url.ends_with("/hush/0/0/0.png?key=SECRET") && refusal.contains("cannot get")
    );
    page.options.fetcher =
        Some(Arc::new(|request: FetchRequest, _| std::panic::resume_unwind(Box::new(request.url))));
    let panic = page.elevation(&url).unwrap_err().to_string();
    assert!(panic.contains("the fetcher panicked"), "{panic}");
    let shown = format!("{refusal} {panic} {:?} {:?}", page.sent, page.options.log.entries());
    assert!(!shown.contains("SECRET") && !shown.contains("hush"), "{shown}");
}

#[test]
fn a_password_follows_a_redirect_only_within_its_origin() {
    let mut page = one_tile(|request| {
        let to =
            |location| Ok(FetchResponse::new(302, Vec::new()).with_header("Location", location));
        match &request.url[SITE.len()..] {
            "/0/0/0.png" => to("/moved"),
            "/moved" => to("http://localhost:81/away"),
            _ => found(level_png(7.0)),
        }
    });
    let found = page.elevation(&template().replace("//", "//me:p%2Fw@")).unwrap().unwrap();
    let passwords: Vec<_> = (page.sent.iter())
        .map(|request| request.headers.iter().find(|header| header.0 == "authorization"))
        .map(|header| header.map(|header| &*header.1))
        .collect();
    assert_eq!(
        (found.height, &passwords[..]),
        (7.0, &[Some("Basic bWU6cC93"), Some("Basic bWU6cC93"), None][..])
    );
}

#[test]
fn an_offline_source_gives_its_fetcher_no_other_host() {
    let mut page = one_tile(|_| found(level_png(7.0)));
    let fault = page.elevation("https://tiles.example/{z}/{x}/{y}.png").unwrap_err();
    assert!(fault.to_string().contains("offline") && page.sent.is_empty(), "{fault}");
}

#[test]
fn roots_that_a_fetcher_would_ignore_are_refused() {
    let mut page = one_tile(|_| status(404));
    page.options.root_certificates = Some(String::new());
    assert!(page.open(&template()).unwrap_err().to_string().contains("root_certificates"));
}

#[test]
fn a_server_that_is_slow_to_say_absent_is_asked_for_the_other_levels_at_once() {
    let mut page = Page::new(|request| match tile_of(request).zoom {
        4.. => status(404),
        _ => found(level_png(7.0)),
    });
    let mut answer =
        ElevationService::new(page.open(&template()).unwrap()).unwrap().request(LON, LAT);
    assert!(answer.poll().is_none());
    std::thread::sleep(Duration::from_millis(600));
    page.between_frames();
    assert!(answer.poll().is_none());
    assert_eq!(page.requests.lock().unwrap().len(), 20);
    let found = page.until(|| answer.poll().cloned()).unwrap().unwrap();
    assert_eq!((found.height, found.zoom, found.fault), (7.0, 3, None));
}
