//! Sets of instances, and the batching of ordinary draws.

use render_deferred::glam::{Mat4, Quat, Vec3, vec3};
use render_deferred::*;

use crate::stage::*;

fn part(stage: &Stage, mesh: &MeshData, transform: Mat4, color: Vec3) -> Draw {
    let material = stage.material(|it| it.base_color = color.extend(1.0));
    Draw::new(&stage.renderer.assets().mesh(mesh).unwrap(), &material, transform)
}

fn plant(stage: &mut Stage, data: &PrototypeData, instances: &[Instance], transform: Mat4) {
    let assets = stage.renderer.assets();
    let set = assets.instances(&assets.prototype(data).unwrap(), instances).unwrap();
    stage.scene.instances.push(InstanceDraw::new(&set, transform));
}

fn upright(position: Vec3) -> Instance {
    Instance::new(position, Quat::IDENTITY, 1.0)
}

/// A red post with a green arm to one side.
fn signpost(stage: &Stage) -> Vec<Draw> {
    let cube = MeshData::cuboid(Vec3::ONE);
    let at = |size, place| Mat4::from_translation(place) * Mat4::from_scale(size);
    vec![
        part(stage, &cube, at(vec3(0.5, 2.0, 0.5), Vec3::Y), Vec3::X),
        part(stage, &cube, at(vec3(-1.0, 0.5, 0.4), vec3(0.7, 1.6, 0.0)), Vec3::Y),
    ]
}

#[test]
fn instances_look_and_cast_shadows_as_the_same_draws_do() {
    let mut stage =
        Stage::new(128, 96, plain(|it| (it.shadow_cascades, it.shadow_far) = (1, 40.0)));
    stage.scene.environment = Environment::default();
    stage.scene.camera = Camera::looking_at(vec3(3.0, 9.0, 12.0), Vec3::ZERO, Vec3::Y);
    stage.scene.lights.push(Light::point(Vec3::Y * 5.0, Vec3::splat(30.0), 12.0).with_shadow());
    stage.floor(500.0, |_| {});
    let (parts, placement) = (
        signpost(&stage),
        Mat4::from_translation(vec3(-60.0, 0.0, -90.0)) * Mat4::from_rotation_y(0.2),
    );
    let one = |at: u32| {
        Instance::new(
            vec3((at % 70) as f32, 0.0, (at / 70) as f32) * 2.0 - 20.0 * vec3(1.0, 0.0, 0.0),
            Quat::from_rotation_y(at as f32),
            0.5 + (at % 3) as f32 / 4.0,
        )
    };
    let instances: Vec<_> = (0..4900).map(one).collect();
    let bare = stage.draw(1).hdr();
    plant(
        &mut stage,
        &PrototypeData::new(1000.0).with_level(parts.clone(), f32::INFINITY),
        &instances,
        placement,
    );
    let instanced = stage.draw(1).hdr();
    stage.scene.instances.clear();
    for (it, part) in instances.iter().flat_map(|it| parts.iter().map(move |part| (it, part))) {
        let transform = placement
            * Mat4::from_scale_rotation_translation(
                Vec3::splat(it.scale),
                it.rotation,
                it.position,
            );
        stage.scene.draws.push(Draw::new(&part.mesh, &part.material, transform * part.transform));
    }
    let drawn = stage.draw(1).hdr();
    assert!(
        instanced.mean_difference(&drawn) < 0.01 * bare.mean_difference(&drawn),
        "{}",
        instanced.mean_difference(&drawn)
    );
    // Two meshes that alternate, and the floor, in the picture, one cascade and six faces.
    assert!(stage.renderer.stats().draw_calls <= 3 * 8, "{:?}", stage.renderer.stats());
}

#[test]
fn levels_share_out_their_pixels_as_they_fade_and_end_at_the_reach() {
    let mut stage = Stage::new(48, 48, plain(|it| it.instance_detail = 1.0));
    let level = |color| vec![part(&stage, &MeshData::plane(400.0), Mat4::IDENTITY, color)];
    let data = PrototypeData::new(300.0)
        .with_level(level(Vec3::X), 20.0)
        .with_level(level(Vec3::Y), f32::INFINITY);
    plant(
        &mut stage,
        &data,
        &[Instance::new(Vec3::ZERO, Quat::IDENTITY, 2.0).tinted(Vec3::splat(0.5))],
        Mat4::IDENTITY,
    );
    let red_share = |stage: &mut Stage, height: f32| {
        stage.scene.camera = looking_down(height);
        let picture = stage.draw(1).hdr();
        assert!(
            picture.pixels.iter().all(|it| (0.45..0.55).contains(&it.max_element())),
            "a hole, or no tint, from {height} m"
        );
        picture.pixels.iter().filter(|it| it.x > it.y).count() as f32 / picture.pixels.len() as f32
    };
    let shares = [35.0, 37.0, 39.0, 41.0].map(|height| red_share(&mut stage, height));
    assert!(
        shares.iter().zip([1.0, 0.75, 0.25, 0.0]).all(|(a, b)| (a - b).abs() < 0.03),
        "{shares:?}"
    );
    stage.change_settings(|it| it.instance_detail = 2.0);
    assert_eq!(red_share(&mut stage, 70.0), 1.0);
    let covered = [260.0, 295.0, 301.0].map(|height| {
        stage.scene.camera = looking_down(height);
        stage.draw(1).depth().pixels.iter().filter(|it| it.x > 0.0).count()
    });
    assert!(
        covered[0] == 48 * 48 && (200..1000).contains(&covered[1]) && covered[2] == 0,
        "{covered:?}"
    );
}

#[test]
fn an_impostor_resembles_its_mesh_from_every_side_even_after_a_dropped_frame() {
    let mut stages = [f32::INFINITY, 1.0].map(|until| {
        let mut stage = Stage::new(64, 64, plain(|_| {}));
        stage.scene.environment = sun_only(vec3(0.4, 1.0, 0.7), 3.0);
        stage.scene.environment.glow = Vec3::splat(0.2);
        let data = PrototypeData::new(100.0).with_level(signpost(&stage), until);
        plant(
            &mut stage,
            &data,
            &[Instance::new(Vec3::ZERO, Quat::from_rotation_y(0.7), 2.0)],
            Mat4::IDENTITY,
        );
        stage
            .renderer
            .render(
                &mut stage.gpu.device.create_command_encoder(&Default::default()),
                &stage.scene,
                &stage.output,
            )
            .unwrap();
        stage
    });
    // Four of the directions that it was drawn from, and two between them.
    let drawn_from = [Vec3::Z, Vec3::NEG_X, vec3(1.0, 4.0, 2.0), vec3(-3.0, 2.0, -2.0)]
        .map(|way| (Quat::from_rotation_y(0.7) * way, 0.3));
    for (way, tolerance) in
        drawn_from.into_iter().chain([(Vec3::X, 0.5), (vec3(-1.0, 0.5, -0.4), 0.5)])
    {
        let [mesh, impostor] = stages.each_mut().map(|stage| {
            stage.scene.camera =
                Camera::looking_at(way.normalize() * 40.0 + Vec3::Y * 2.0, Vec3::Y * 2.0, Vec3::Y);
            stage.scene.camera.fov_y = 0.16;
            stage.draw(1).hdr().shrunk(4)
        });
        let empty = Picture { width: 16, pixels: vec![Vec3::splat(0.2); 256] };
        let error = impostor.mean_difference(&mesh) / mesh.mean_difference(&empty);
        assert!(error < tolerance, "{way}: {error}");
    }
    assert_eq!(stages.map(|stage| stage.renderer.stats().draw_calls), [2, 1]);
}

#[test]
fn wind_bends_the_top_leaves_the_foot_and_moves_the_shadow() {
    let mut stage = Stage::new(64, 64, plain(|it| (it.shadow_cascades, it.shadow_far) = (1, 12.0)));
    stage.scene.environment = sun_only(vec3(0.0, 1.0, 1.0), 3.0);
    stage.scene.camera = Camera::looking_at(vec3(0.0, 1.0, 3.0), Vec3::Y, Vec3::Y);
    let mut data =
        PrototypeData::new(100.0).with_level(signpost(&stage)[..1].into(), f32::INFINITY);
    data.sway = 0.15;
    plant(&mut stage, &data, &[upright(Vec3::ZERO)], Mat4::IDENTITY);
    let left_edges = |stage: &mut Stage| {
        let depth = stage.draw(1).depth();
        [10, 55].map(|y| (0..64).position(|x| depth.at([x, y]).x > 0.0).unwrap())
    };
    let still = left_edges(&mut stage);
    assert_eq!(stage.draw(1).renderer.stats().draw_calls, 1, "in a calm the shadow is kept");
    (stage.scene.environment.wind, stage.scene.delta_time) = (Vec3::X * 10.0, 0.7);
    let bent = [(); 5].map(|()| left_edges(&mut stage));
    assert!(
        bent.iter().all(|it| it[0] > still[0] && it[1] <= still[1] + 1)
            && bent.iter().any(|it| *it != bent[0]),
        "{still:?} {bent:?}"
    );
    assert_eq!(stage.renderer.stats().draw_calls, 2);
}

#[test]
fn what_is_out_of_view_is_not_handed_to_the_gpu_and_a_dropped_set_is_freed() {
    let mut stage = Stage::new(16, 16, plain(|_| {}));
    let before = stage.renderer.assets().resident_bytes();
    let data = PrototypeData::new(1e4).with_level(signpost(&stage), f32::INFINITY);
    let field: Vec<_> = (0..100_000u32)
        .map(|at| upright(vec3((at % 317) as f32, 0.0, (at / 317) as f32) * 3.0))
        .collect();
    plant(&mut stage, &data, &field, Mat4::IDENTITY);
    plant(&mut stage, &data, &[], Mat4::IDENTITY);
    assert_eq!(stage.draw(1).renderer.stats().instances, 8192);
    drop(data);
    stage.scene.instances.clear();
    assert_eq!(stage.draw(2).renderer.assets().resident_bytes(), before);
}

#[test]
fn bad_instances_are_refused_by_name() {
    let mut stage = Stage::new(4, 4, plain(|_| {}));
    let (assets, data) = (
        stage.renderer.assets().clone(),
        PrototypeData::new(9.0).with_level(signpost(&stage), 5.0),
    );
    let prototype = assets.prototype(&data).unwrap();
    plant(&mut stage, &data, &[], Mat4::from_scale(Vec3::splat(2.0)));
    let refusals = [
        (assets.prototype(&PrototypeData::new(9.0)).unwrap_err(), "prototype.levels"),
        (
            assets.prototype(&data.clone().with_level(signpost(&stage), 4.0)).unwrap_err(),
            "levels[1].until",
        ),
        (
            assets.instances(&prototype, &[upright(Vec3::ZERO), upright(Vec3::NAN)]).unwrap_err(),
            "instances[1].position",
        ),
        (
            stage.gpu.run(|encoder| stage.renderer.geometry(encoder, &stage.scene)).unwrap_err(),
            "instances[0].transform",
        ),
    ];
    refusals.iter().for_each(|(error, name)| assert!(error.to_string().contains(name), "{error}"));
}

#[test]
fn on_a_small_device_passes_take_turns_and_then_the_farthest_are_counted() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let small = gpu_with(limits);
    let draw = |gpu, side: u32| {
        let mut stage =
            Stage::on(gpu, 32, 32, plain(|it| (it.shadow_cascades, it.shadow_far) = (1, 200.0)));
        (stage.scene.environment, stage.scene.camera) =
            (Environment::default(), looking_down(60.0));
        stage.floor(500.0, |_| {});
        let speck = part(&stage, &MeshData::plane(0.2), Mat4::from_translation(Vec3::Y), Vec3::X);
        let place = |at: u32| {
            upright(
                (vec3((at % side) as f32, 0.0, (at / side) as f32) / side as f32
                    - vec3(0.5, 0.0, 0.5))
                    * 50.0,
            )
        };
        plant(
            &mut stage,
            &PrototypeData::new(1e3).with_level(vec![speck], f32::INFINITY),
            &(0..side * side).map(place).collect::<Vec<_>>(),
            Mat4::IDENTITY,
        );
        (stage.draw(1).hdr(), stage.renderer.stats().instances_dropped)
    };
    assert_eq!(draw(small, 160), draw(harness::Gpu::shared(), 160));
    assert!((1..=2 * (8192 + 40_000 - 32_768)).contains(&draw(small, 200).1));
}
