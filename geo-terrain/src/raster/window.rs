//! A rectangle of a sheet's pixels, from the blocks that hold them.

use super::block::{BlockJob, Cell, Encoded, Meaning, Selection};
use super::sheet::Level;
use crate::Error;
use crate::jobs::Runner;
use crate::task::{Claim, SharedCache, Ticket, try_join};
use glam::{IVec2, UVec2};
use std::ops::Range;

/// A job takes blocks until they are this many bytes, decoded.
const JOB_BYTES: u64 = 8 << 20;
/// Blocks no further apart than this many bytes are read in one request.
const SMALL_GAP: u64 = 4096;

/// A sheet, one of its levels, and a block of that.
type Key = (usize, usize, usize);
pub(super) type BlockCache = SharedCache<Key, Block>;

pub(super) struct Block {
    selection: Selection,
    cells: Vec<Cell>,
}

/// Every `step`th column and row of a level. A window's pixels are counted in those.
pub(super) struct Grid<'a> {
    pub level: &'a Level,
    pub meaning: &'a Meaning,
    /// The numbers of the sheet and the level.
    pub id: (usize, usize),
    pub step: UVec2,
    /// A divisor of `step`, at which blocks are kept so that finer tiles need not decode them again.
    pub kept_step: UVec2,
}

/// It may reach beyond its sheet.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Window {
    #[serde(with = "crate::wire::plain")]
    pub corner: IVec2,
    #[serde(with = "crate::wire::plain")]
    pub size: UVec2,
    #[serde(with = "crate::wire::bulk")]
    pub cells: Vec<Cell>,
}

impl Window {
    fn copy(&mut self, Block { selection, cells }: &Block, step: UVec2) {
        let ratio = step / selection.step;
        let [first, end] = [selection.first, selection.first + selection.count]
            .map(|at| ((at + ratio - 1) / ratio).as_ivec2());
        let (first, end) = (first.max(self.corner), end.min(self.corner + self.size.as_ivec2()));
        let length = (end.x - first.x).max(0) as usize;
        for y in (first.y..end.y).filter(|_| length > 0) {
            let at = first.with_y(y);
            let (from, to) =
                (at.as_uvec2() * ratio - selection.first, (at - self.corner).as_uvec2());
            let source = &cells[(from.y * selection.count.x + from.x) as usize..];
            let target = &mut self.cells[(to.y * self.size.x + to.x) as usize..][..length];
            match ratio.x as usize {
                1 => target.copy_from_slice(&source[..length]),
                ratio => target
                    .iter_mut()
                    .zip(source.iter().step_by(ratio))
                    .for_each(|(to, from)| *to = *from),
            }
        }
    }
}

impl Grid<'_> {
    pub fn size(&self) -> UVec2 {
        (self.level.size + self.step - 1) / self.step
    }

    pub async fn read(
        &self,
        corner: IVec2,
        size: UVec2,
        cache: &BlockCache,
        runner: &Runner,
    ) -> Result<Window, Error> {
        let mut window = Window {
            corner,
            size,
            cells: vec![self.meaning.void(); size.element_product() as usize],
        };
        let mut wanted = self.blocks_under(&window);
        let block_bytes = |plane: &super::sheet::Plane| {
            plane.coding.row_bytes(self.level.block.x) * u64::from(self.level.block.y)
        };
        let in_job =
            (JOB_BYTES / self.level.planes.iter().map(block_bytes).sum::<u64>()).max(1) as usize;
        while !wanted.is_empty() {
            let (mut granted, mut wait) = (Vec::new(), None);
            wanted.retain(|&index| {
                if granted.len() == in_job {
                    return true;
                }
                match cache.claim((self.id.0, self.id.1, index), |block| {
                    self.step % block.selection.step == UVec2::ZERO
                }) {
                    Claim::Ready(block) => window.copy(&block, self.step),
                    Claim::Granted(ticket) => granted.push((index, ticket)),
                    Claim::Busy(busy) => {
                        wait = Some(busy);
                        return true;
                    }
                }
                false
            });
            match wait {
                Some(wait) if granted.is_empty() => wait.finish().await,
                _ => self
                    .decode(granted, &mut window, runner)
                    .await
                    .map_err(|fault| fault.at(&self.level.file.shown))?,
            }
        }
        Ok(window)
    }

    /// Those that hold one of its pixels.
    fn blocks_under(&self, window: &Window) -> Vec<usize> {
        let [first, end] = [window.corner, window.corner + window.size.as_ivec2()]
            .map(|at| at.max(IVec2::ZERO).as_uvec2().min(self.size()));
        let [columns, rows] = [0, 1].map(|axis| {
            let block = |at: u32| (at * self.step[axis] / self.level.block[axis]) as usize;
            let mut blocks: Vec<_> = (first[axis]..end[axis]).map(block).collect();
            blocks.dedup();
            blocks
        });
        let across = self.level.block_count().x as usize;
        rows.iter()
            .flat_map(|row| columns.iter().map(move |column| row * across + column))
            .collect()
    }

    async fn decode(
        &self,
        granted: Vec<(usize, Ticket<'_, Key, Block>)>,
        window: &mut Window,
        runner: &Runner,
    ) -> Result<(), Error> {
        if granted.is_empty() {
            return Ok(());
        }
        let Level { size, block, ref planes, .. } = *self.level;
        let across = self.level.block_count().x as usize;
        let (mut selections, mut ranges) = (Vec::new(), Vec::new());
        for &(index, _) in &granted {
            let corner = UVec2::new((index % across) as u32, (index / across) as u32) * block;
            let selection = Selection::new(corner, (corner + block).min(size), self.kept_step);
            ranges.extend(planes.iter().map(|plane| {
                let needed = plane
                    .coding
                    .codec
                    .input_for(plane.coding.row_bytes(block.x) * u64::from(selection.rows()));
                let Range { start, end } = plane.blocks.range(index);
                start..needed.map_or(end, |needed| end.min(start + needed))
            }));
            selections.push(selection);
        }
        let (bytes, ranges) = self.fetch(&ranges).await?;
        let blocks = selections.iter().zip(ranges.chunks(planes.len()));
        let job = BlockJob {
            meaning: self.meaning.clone(),
            planes: planes.iter().map(|plane| plane.coding.clone()).collect(),
            bands: self.level.bands.clone(),
            mask: self.level.mask,
            size: block,
            blocks: blocks
                .map(|(&selection, planes)| Encoded { selection, planes: planes.into() })
                .collect(),
            bytes,
        };
        for (((_, ticket), selection), cells) in
            granted.into_iter().zip(selections).zip(runner.run(job).await?)
        {
            let bytes = size_of_val(&*cells);
            window.copy(&ticket.redeem(Block { selection, cells: cells.0 }, bytes), self.step);
        }
        Ok(())
    }

    /// The ranges' bytes, and where each lies in them.
    async fn fetch(&self, ranges: &[Range<u64>]) -> Result<(Vec<u8>, Vec<Range<usize>>), Error> {
        let mut spans: Vec<_> = ranges.iter().filter(|range| !range.is_empty()).cloned().collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, span| {
            let joins = next.start <= span.end + SMALL_GAP;
            span.end = if joins { span.end.max(next.end) } else { span.end };
            joins
        });
        let parts =
            try_join(spans.iter().map(|span| self.level.file.read(span.clone())).collect()).await?;
        let (mut bytes, mut starts) = (Vec::new(), Vec::new());
        for (span, part) in spans.iter().zip(parts) {
            if (part.len() as u64) < span.end - span.start {
                return Err(Error::malformed(
                    "",
                    format!("it is cut off: its pixels go on to byte {}", span.end),
                ));
            }
            starts.push(bytes.len());
            if bytes.is_empty() { bytes = part } else { bytes.extend(part) }
        }
        let locate = |range: &Range<u64>| {
            if range.is_empty() {
                return 0..0;
            }
            let span = spans.partition_point(|span| span.start <= range.start) - 1;
            let start = starts[span] + (range.start - spans[span].start) as usize;
            start..start + (range.end - range.start) as usize
        };
        Ok((bytes, ranges.iter().map(locate).collect()))
    }
}
