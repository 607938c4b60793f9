//! Handing the contacts of balls and characters with the ground to rapier.
//!
//! Rapier asks for contacts one pair of colliders at a time, but they have to be chosen from all
//! meshes at once. So they are planned before the step, and each pair is answered from the plan.
//! Every other pair and query falls through to rapier's own dispatcher.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use rapier3d::geometry::{ContactData, ContactManifold, ContactManifoldData, NarrowPhase};
use rapier3d::math::Pose;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, TrackedContact, TypedWorkspaceData,
    Unsupported, WorkspaceData,
};
use rapier3d::parry::shape::{PackedFeatureId, Shape};

use crate::GroundShape;
use crate::ground::{Ground, Touch};

/// A contact whose normal turned less than this (8 degrees) in a step keeps its impulses.
const PERSISTS: f32 = 0.99;

/// The dispatcher is given shapes and not handles, so a shape's address is its name.
fn address(shape: &dyn Shape) -> usize {
    std::ptr::from_ref(shape).cast::<()>().addr()
}

/// A contact, in its mesh's frame.
struct Planned {
    sphere: usize,
    mesh: usize,
    triangle: u32,
    point: Vec3,
    normal: Vec3,
    gap: f32,
}

#[derive(Default)]
pub(crate) struct Plan {
    /// In how many places each ground mesh stands.
    meshes: HashMap<usize, usize>,
    /// In order of address, as are `contacts`.
    spheres: Vec<usize>,
    contacts: Vec<Planned>,
}

impl Plan {
    pub fn add(&mut self, sphere: &dyn Shape, touches: &[Touch], ground: &Ground) {
        let sphere = address(sphere);
        self.spheres.push(sphere);
        self.contacts.extend(touches.iter().filter_map(|touch| {
            // A body that the host has moved or disabled may not know yet that its tile has left.
            let tile = ground.get(touch.tile)?;
            Some(Planned {
                sphere,
                mesh: address(&**tile.shape.mesh()),
                triangle: touch.triangle,
                point: tile.local_from_world.transform_point3(touch.point).as_vec3(),
                normal: tile.local_from_world.transform_vector3(touch.normal).as_vec3(),
                gap: touch.gap as f32,
            })
        }));
    }

    /// Answers for a planned sphere and a ground mesh. `flipped` says that the sphere comes first.
    fn answer(
        &self,
        mesh_from_sphere: Pose,
        (mesh, sphere): (&dyn Shape, &dyn Shape),
        flipped: bool,
        manifolds: &mut Vec<ContactManifold>,
    ) -> Result<(), Unsupported> {
        let radius = sphere.as_ball().ok_or(Unsupported)?.radius;
        let (mesh, sphere) = (address(mesh), address(sphere));
        if self.spheres.binary_search(&sphere).is_err() || !self.meshes.contains_key(&mesh) {
            return Err(Unsupported);
        }
        let first = self.contacts.partition_point(|contact| contact.sphere < sphere);
        let of_sphere = self.contacts[first..].iter().take_while(|c| c.sphere == sphere);
        // One shape can stand in several places; the sphere's offset tells them apart.
        let center = mesh_from_sphere.translation;
        let tolerance = 0.05 + 1e-5 * center.length();
        let of_pair = of_sphere.filter(|c| {
            c.mesh == mesh && (c.point + c.normal * (radius + c.gap)).distance(center) < tolerance
        });

        let mut used = 0;
        for contact in of_pair {
            let persists = |old: &ContactManifold| {
                contact.normal.dot(if flipped { old.local_n2 } else { old.local_n1 }) > PERSISTS
            };
            let found = manifolds[used..].iter().position(persists).map(|index| used + index);
            let index = found.unwrap_or_else(|| {
                manifolds.push(ContactManifold::new());
                manifolds.len() - 1
            });
            manifolds.swap(used, index);
            let inward = mesh_from_sphere.rotation.inverse() * -contact.normal;
            contact.write(inward, radius, flipped, &mut manifolds[used]);
            used += 1;
        }
        manifolds.truncate(used);
        Ok(())
    }
}

impl Planned {
    fn write(&self, inward: Vec3, radius: f32, flipped: bool, manifold: &mut ContactManifold) {
        let face = PackedFeatureId::face(0);
        let point =
            TrackedContact::flipped(self.point, inward * radius, face, face, self.gap, flipped);
        match manifold.points.as_mut_slice() {
            [old] => old.copy_geometry_from(point),
            _ => manifold.points = vec![point],
        }
        let (mut first, mut second) = ((self.normal, self.triangle), (inward, 0));
        if flipped {
            std::mem::swap(&mut first, &mut second);
        }
        (manifold.local_n1, manifold.subshape1) = first;
        (manifold.local_n2, manifold.subshape2) = second;
    }
}

/// The plan, shared between the world and the dispatcher inside rapier.
#[derive(Clone, Default)]
pub(crate) struct ContactPlan(Arc<Mutex<Plan>>);

impl ContactPlan {
    pub fn install(narrow_phase: &mut NarrowPhase) -> Self {
        let plan = Self::default();
        narrow_phase.set_query_dispatcher(plan.clone().chain(DefaultQueryDispatcher));
        plan
    }

    pub fn add_mesh(&self, shape: &GroundShape) {
        *self.lock().meshes.entry(address(&**shape.mesh())).or_default() += 1;
    }

    pub fn remove_mesh(&self, shape: &GroundShape) {
        let (mut plan, mesh) = (self.lock(), address(&**shape.mesh()));
        if let Some(places @ 2..) = plan.meshes.remove(&mesh) {
            plan.meshes.insert(mesh, places - 1);
        }
    }

    /// Replaces the plan with the spheres that `fill` adds.
    pub fn replace(&self, fill: impl FnOnce(&mut Plan)) {
        let mut plan = self.lock();
        plan.spheres.clear();
        plan.contacts.clear();
        fill(&mut plan);
        plan.spheres.sort_unstable();
        plan.contacts.sort_by_key(|contact| contact.sphere);
    }

    fn lock(&self) -> MutexGuard<'_, Plan> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A pair with a workspace is one whose manifolds may change order; rapier caches the others'.
struct Reordered;

impl WorkspaceData for Reordered {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(Self)
    }
}

macro_rules! unsupported {
    ($($name:ident($($argument:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        }
    )*};
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for ContactPlan {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        _prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if first.as_trimesh().is_some() {
            self.lock().answer(*pos12, (first, second), false, manifolds)?;
        } else if second.as_trimesh().is_some() {
            self.lock().answer(pos12.inverse(), (second, first), true, manifolds)?;
        } else {
            return Err(Unsupported);
        }
        workspace.get_or_insert_with(|| ContactManifoldsWorkspace(Box::new(Reordered)));
        Ok(())
    }

    unsupported! {
        contact_manifold_convex_convex(
            &Pose, &dyn Shape, &dyn Shape, Option<&dyn NormalConstraints>,
            Option<&dyn NormalConstraints>, f32, &mut ContactManifold
        ) -> ();
    }
}

impl QueryDispatcher for ContactPlan {
    unsupported! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> ClosestPoints;
        cast_shapes(&Pose, Vec3, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f32, f32, bool
        ) -> Option<ShapeCastHit>;
    }
}
