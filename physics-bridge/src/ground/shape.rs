//! Checking a mesh and building its collision shape.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::Sender;
use glam::Vec3;
use rapier3d::prelude::{SharedShape, TriMesh, TriMeshFlags};

use super::builder::Job;
use super::triangle::Triangle;
use crate::error::{Error, Result, is_usable};
use crate::limits::{self, MAX_TRIANGLES, MAX_VERTICES};

/// The triangles of one piece of ground, without skirts. Their winding does not matter.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroundMesh {
    /// Positions in metres, from the piece's own origin.
    pub vertices: Vec<Vec3>,
    /// Indices into `vertices`. Triangles with no area are left out of the shape.
    pub triangles: Vec<[u32; 3]>,
    /// Builds with rapier's `FIX_INTERNAL_EDGES`, which takes longer and needs counter-clockwise
    /// triangles. No body in a [`PhysicsWorld`](crate::PhysicsWorld) catches on edges either way;
    /// it is for a host that makes its own contact queries on the collider's shape. Default: off.
    pub fix_internal_edges: bool,
}

impl GroundMesh {
    /// A mesh of these triangles.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, fix_internal_edges: false }
    }

    fn validate(&self) -> Result<()> {
        limits::count("triangles in a ground mesh", self.triangles.len(), MAX_TRIANGLES)?;
        limits::count("vertices in a ground mesh", self.vertices.len(), MAX_VERTICES)?;
        if self.triangles.is_empty() {
            return Err(Error::EmptyMesh);
        }
        if let Some(index) = self.vertices.iter().position(|&vertex| !is_usable(vertex)) {
            return Err(Error::InvalidVertex { index, vertex: self.vertices[index] });
        }
        let vertices = self.vertices.len();
        for (triangle, corners) in self.triangles.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices) {
                return Err(Error::IndexOutOfRange { triangle, index, vertices });
            }
        }
        Ok(())
    }
}

/// A mesh that is ready to join a world. Clones share its memory.
///
/// A shape from a [`GroundBuilder`](crate::GroundBuilder) is freed on that builder's thread,
/// wherever its last clone is dropped.
#[derive(Clone)]
pub struct GroundShape(Arc<Built>);

struct Built {
    /// Taken only when dropping.
    mesh: Option<Arc<TriMesh>>,
    disposal: Option<Sender<Job>>,
}

impl Drop for Built {
    fn drop(&mut self) {
        if let (Some(disposal), Some(mesh)) = (&self.disposal, self.mesh.take()) {
            // With no worker left, the refused job frees the mesh here.
            let _ = disposal.send(Box::new(move || drop(mesh)));
        }
    }
}

impl GroundShape {
    /// Builds the shape on this thread, which takes milliseconds for a terrain tile.
    ///
    /// A mesh that is empty, has no area, has a bad vertex or index, or has over 10 million
    /// triangles or 30 million vertices is an error.
    pub fn new(mesh: GroundMesh) -> Result<Self> {
        Self::build(mesh, None)
    }

    pub(super) fn build(mesh: GroundMesh, disposal: Option<Sender<Job>>) -> Result<Self> {
        let _span = tracing::debug_span!("ground", triangles = mesh.triangles.len()).entered();
        mesh.validate()?;
        let GroundMesh { vertices, mut triangles, fix_internal_edges } = mesh;
        let given = triangles.len();
        triangles.retain(|&corners| Triangle::new(&vertices, corners).has_area());
        if triangles.is_empty() {
            return Err(Error::DegenerateMesh { triangles: given });
        }
        let mut flags = TriMeshFlags::empty();
        flags.set(TriMeshFlags::FIX_INTERNAL_EDGES, fix_internal_edges);
        let mesh = TriMesh::with_flags(vertices, triangles, flags)
            .map_err(|error| Error::BuildFailed(error.to_string()))?;
        Ok(Self(Arc::new(Built { mesh: Some(Arc::new(mesh)), disposal })))
    }

    /// How many triangles the shape holds.
    pub fn triangle_count(&self) -> usize {
        self.mesh().num_triangles()
    }

    pub(crate) fn mesh(&self) -> &Arc<TriMesh> {
        self.0.mesh.as_ref().expect("the mesh stays until the shape is dropped")
    }

    pub(crate) fn shared(&self) -> SharedShape {
        SharedShape(self.mesh().clone())
    }

    pub(super) fn triangle(&self, index: u32) -> Triangle {
        let mesh = self.mesh();
        Triangle::new(mesh.vertices(), mesh.indices()[index as usize])
    }
}

impl fmt::Debug for GroundShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GroundShape").field("triangles", &self.triangle_count()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_clone_hands_the_mesh_to_the_worker() {
        let (disposal, jobs) = crossbeam_channel::unbounded();
        let mesh = GroundMesh::new(Vec3::AXES.to_vec(), vec![[0, 1, 2]]);
        let shape = GroundShape::build(mesh, Some(disposal)).unwrap();
        let memory = Arc::downgrade(shape.mesh());
        drop(shape.clone());
        assert!(jobs.is_empty());
        drop(shape);
        assert_eq!(memory.strong_count(), 1);
        jobs.try_recv().unwrap()();
        assert_eq!(memory.strong_count(), 0);
    }
}
