//! The built-in fox: a skinned model with idle, walk and run clips. Its colours' alpha is the length of its fur.
//!
//! Metres, Y up, facing +Z, with its paws on y = 0, as glTF expects.

mod body;
mod clips;
mod glb;
mod loft;
mod skeleton;

/// Where the model is committed, from the workspace's top folder.
pub const PATH: &str = "demo/assets/fox.glb";

/// The whole model as a binary glTF file.
pub fn glb() -> Vec<u8> {
    let skeleton = skeleton::Skeleton::fox();
    glb::write(&skeleton, &body::build(&skeleton), &clips::all(&skeleton))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_model_is_what_this_code_writes() {
        let committed = std::fs::read(crate::process::root().join(super::PATH)).unwrap();
        let fresh = super::glb();
        assert_eq!(committed.len(), fresh.len(), "run `cargo xtask assets`");
        // Platforms differ in the last bits of their sines.
        for (&a, &b) in committed.as_chunks().0.iter().zip(fresh.as_chunks().0) {
            let close = (f32::from_le_bytes(a) - f32::from_le_bytes(b)).abs() < 1e-3;
            assert!(a == b || close, "run `cargo xtask assets`");
        }
    }
}
