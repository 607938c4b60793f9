//! Several futures at once.

use std::future::poll_fn;
use std::task::Poll;

/// As many requests as a browser sends to one server at a time.
const AT_ONCE: usize = 6;

/// Their results in order, or the first error.
pub(crate) async fn try_join<T, E, F>(futures: Vec<F>) -> Result<Vec<T>, E>
where
    F: Future<Output = Result<T, E>>,
{
    let mut results: Vec<_> = futures.iter().map(|_| None).collect();
    let (mut queue, mut running) = (futures.into_iter().enumerate(), Vec::new());
    poll_fn(|context| {
        let mut next = 0;
        loop {
            running.extend(
                queue.by_ref().take(AT_ONCE - running.len()).map(|(at, it)| (at, Box::pin(it))),
            );
            let Some((index, future)) = running.get_mut(next) else {
                return if running.is_empty() { Poll::Ready(Ok(())) } else { Poll::Pending };
            };
            match future.as_mut().poll(context)? {
                Poll::Ready(result) => {
                    results[*index] = Some(result);
                    running.remove(next);
                }
                Poll::Pending => next += 1,
            }
        }
    })
    .await?;
    Ok(results.into_iter().flatten().collect())
}
