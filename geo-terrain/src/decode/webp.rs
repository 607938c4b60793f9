//! What a WebP file's chunks say that its decoder does not.

/// Bytes of an animation frame before its own chunks.
const FRAME_HEADER: usize = 16;

#[derive(Default)]
pub(super) struct Frames {
    /// Whether any is in a `VP8 ` chunk. Near-lossless files cannot be told from exact ones.
    pub lossy: bool,
    /// Of the lossy ones, in pixels. The decoder allocates such a frame before it compares it with the canvas.
    pub longest_side: usize,
}

impl Frames {
    pub fn of(file: &[u8]) -> Self {
        let (mut frames, mut chunks) = (Self::default(), file.get(12..).unwrap_or_default());
        while let Some((&[a, b, c, d, length @ ..], body)) = chunks.split_first_chunk::<8>() {
            let mut skipped = (u32::from_le_bytes(length).saturating_add(1) & !1) as usize;
            match &[a, b, c, d] {
                b"ANMF" => skipped = FRAME_HEADER,
                b"VP8 " => {
                    // After a tag and a start code come the width and the height, in 14 bits each (RFC 6386, 9.1).
                    let sides = body.get(6..10).unwrap_or_default().as_chunks().0.iter();
                    let sides = sides.map(|&side| usize::from(u16::from_le_bytes(side) & 0x3fff));
                    frames.longest_side = sides.fold(frames.longest_side, usize::max);
                    frames.lossy = true;
                }
                _ => {}
            }
            chunks = body.get(skipped..).unwrap_or_default();
        }
        frames
    }
}
