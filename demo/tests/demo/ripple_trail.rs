use decals::Decals;
use demo::{GROUND_MASK, RippleTrail, decal_host, light_with_decals};
use glam::{Mat4, Vec3, vec3};
use harness::Gpu;
use render_deferred::{Camera, Draw, MaterialData, MeshData, Quality, Renderer, Scene, Settings};

const SIDE: u32 = 160;

/// How much brighter a ripple makes each pixel of a floor seen from above, in the sun.
fn brightening(sun: Vec3, receiver_mask: u8) -> Vec<f32> {
    let gpu = Gpu::shared();
    let mut renderer =
        Renderer::new(&gpu.device, &gpu.queue, Settings::preset(Quality::Low)).unwrap();
    renderer.resize(SIDE, SIDE).unwrap();
    let mut floor = MaterialData::default();
    (floor.metallic, floor.roughness, floor.receiver_mask) = (0.0, 0.8, receiver_mask);
    let (mesh, floor) =
        (renderer.assets().mesh(&MeshData::plane(4.0)), renderer.assets().material(&floor));
    let mut scene = Scene::default();
    scene.draws.push(Draw::new(&mesh.unwrap(), &floor.unwrap(), Mat4::IDENTITY));
    scene.camera = Camera::looking_at(Vec3::Y * 1.2, Vec3::ZERO, Vec3::NEG_Z);
    scene.environment.sun.direction = sun.normalize();

    let mut decals =
        Decals::new(&gpu.device, &gpu.queue, decal_host(), Default::default()).unwrap();
    let mut trail = RippleTrail::new(&mut decals, 0.8).unwrap();
    let mut light = |decals: &mut Decals| {
        renderer.reset_history();
        gpu.run(|encoder| {
            renderer.geometry(encoder, &scene).unwrap();
            light_with_decals(encoder, &mut renderer, decals).unwrap();
        });
        gpu.read_floats(renderer.targets().lit.texture())
    };
    let plain = light(&mut decals);
    trail.step(&mut decals, &[vec3(0.01, 0.0, 0.0)], Vec3::ZERO, Vec3::Z).unwrap();
    decals.advance(0.5).unwrap();
    light(&mut decals)
        .iter()
        .zip(plain)
        .skip(1)
        .step_by(4)
        .map(|(with, without)| with - without)
        .collect()
}

#[test]
fn the_highlight_on_a_ripple_moves_with_the_light() {
    let highlight = |sun| {
        let gain = brightening(sun, GROUND_MASK);
        let peak = gain.iter().copied().fold(0.0, f32::max);
        assert!(peak > 0.5, "the brightest glint adds only {peak}");
        (0..gain.len()).filter(|&pixel| gain[pixel] > 0.4 * peak).collect::<Vec<_>>()
    };
    let (east, south) = (highlight(vec3(0.4, 1.0, 0.0)), highlight(vec3(0.0, 1.0, 0.4)));
    let shared = east.iter().filter(|pixel| south.contains(pixel)).count();
    assert!(
        shared * 5 < east.len().min(south.len()),
        "{shared} of {} and {}",
        east.len(),
        south.len()
    );
}

#[test]
fn a_ripple_leaves_alone_what_is_not_ground() {
    let gain = brightening(vec3(0.4, 1.0, 0.0), MaterialData::default().receiver_mask);
    assert!(gain.iter().all(|gain| gain.abs() < 0.01));
}
