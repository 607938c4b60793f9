//! Point and spot lights, and the key light's shadow.

use particles::glam::camera::rh::{proj::directx, view::look_at_mat4};
use particles::glam::{Mat4, Vec3};
use particles::wgpu::{self, TextureFormat, TextureUsages};
use particles::{DepthDirection, Light, Shadow};

use crate::canvas::Canvas;
use crate::geometry::rig;
use crate::rasteriser::TOLERANCE;
use crate::rig::*;
use crate::variety::flat;

fn lit(size: f32, mut render: Value) -> Rig {
    (render["lit"], render["profile"]) = (true.into(), "square".into());
    let mut rig = rig(json!({ "initial": { "size": size }, "render": render }));
    rig.run(1, 0.0);
    rig
}

fn lit_by(lights: &[Light]) -> Canvas {
    let mut canvas = flat();
    (canvas.view.ambient, canvas.view.lights) = (Vec3::ZERO, lights.to_vec());
    canvas
}

/// What a matte surface that faces the light shows of it.
fn falloff(light: &Light, place: Vec3) -> f32 {
    let distance = light.position.distance(place);
    (1.0 - (distance / light.range).powi(4)).max(0.0).powi(2) / (distance * distance)
}

/// The centre of the pixel that `Picture::at` reads.
fn pixel(x: f32, y: f32) -> Vec3 {
    Vec3::new(x + 1.0 / 32.0, y - 1.0 / 32.0, 0.0)
}

#[test]
fn point_lights_add_up_by_the_inverse_square_within_their_range_on_both_paths() {
    let lights = [
        Light::point(Vec3::X * 2.0, Vec3::X * 8.0, 1000.0),
        Light::point(Vec3::NEG_Y * 2.0, Vec3::new(4.0, 8.0, 0.0), 4.0),
        Light::point(Vec3::Z * 2.0, Vec3::Z * 8.0, 1.9),
    ];
    let window = (15.0f32 / 16.0).powi(2);
    let mut rig = lit(0.4, json!({}));
    for canvas in [lit_by(&lights).computed_only(), lit_by(&lights).hardware_only()] {
        let found = canvas.draw(&mut rig).at(0.0, 0.0).truncate();
        assert_close(found, [1.0 + 0.5 * window, window, 0.0], 0.005);
    }
}

#[test]
fn a_light_inside_a_particle_is_no_brighter_than_at_the_larger_radius_of_the_two() {
    let mut rig = lit(1.0, json!({}));
    for (radius, expected) in [(0.1, 2.0), (2.0, 0.125)] {
        let mut light = Light::point(Vec3::ZERO, Vec3::ONE, 100.0);
        light.radius = radius;
        assert_near(lit_by(&[light]).draw(&mut rig).at(0.0, 0.0).x, expected, 0.005);
    }
}

#[test]
fn dust_glows_within_a_headlight_and_most_when_seen_against_it() {
    let mut rig = lit(0.4, json!({ "forward_scatter": 0.5 }));
    let mut glow = |z: f32, aside: f32| {
        let direction = Vec3::new(aside.sin(), 0.0, -z.signum() * aside.cos()) * 3.0;
        let light = Light::point(Vec3::Z * z, Vec3::splat(4.0), 1000.0).spot(direction, 0.2, 0.6);
        lit_by(&[light]).draw(&mut rig).at(0.0, 0.0).x
    };
    // Henyey and Greenstein's function at g = 0.5 is 6 straight ahead and 2/9 straight back.
    assert_near(glow(-2.0, 0.1), 3.0, 0.01);
    assert_near(glow(2.0, 0.1), 1.0 / 9.0, 0.002);
    let edge = (0.4f32.cos() - 0.6f32.cos()) / (0.2f32.cos() - 0.6f32.cos());
    assert_near(glow(-2.0, 0.4), 3.0 * edge * edge, 0.01);
    assert_eq!(glow(-2.0, 0.61), 0.0);
}

#[test]
fn light_for_each_pixel_varies_across_a_sprite_a_ribbon_and_a_mesh() {
    let light = Light::point(Vec3::new(1.0, 0.5, 4.0), Vec3::splat(8.0), 20.0);
    let places = [(1.0, 0.5), (-1.5, -1.5), (0.0, 1.5)];
    let mut ribbon = rig(json!({
        "capacity": 2, "spawn": {}, "initial": { "size": 4 },
        "render": { "geometry": "ribbon", "profile": "square", "lit": true, "lit_per_pixel": true },
    }));
    [-2.0, 2.0].into_iter().for_each(|x| ribbon.emitter().burst("a", Vec3::X * x, 1).unwrap());
    ribbon.run(1, 0.0);
    for mut rig in [lit(4.0, json!({ "lit_per_pixel": true })), ribbon] {
        let picture = lit_by(&[light]).draw(&mut rig);
        for (x, y) in places {
            assert_near(picture.at(x, y).x, 4.0 * falloff(&light, pixel(x, y)), 0.002);
        }
    }
    let whole = lit_by(&[light]).draw(&mut lit(4.0, json!({})));
    assert_near(whole.at(-1.5, -1.5).x, 4.0 * falloff(&light, Vec3::ZERO), 0.002);

    let matte = |place: Vec3| 8.0 * falloff(&light, place) * (light.position - place).normalize().z;
    let cube = |per_pixel: bool| {
        let render = json!({ "geometry": "mesh", "mesh": "cube", "facing": "axis", "lit_per_pixel": per_pixel });
        lit_by(&[light]).draw(&mut lit(4.0, render))
    };
    let picture = cube(true);
    for (x, y) in places {
        assert_near(picture.at(x, y).x, matte(pixel(x, y).with_z(2.0)), 0.005);
    }
    assert_near(cube(false).at(1.97, 1.97).x, matte(Vec3::splat(2.0)), 0.02);
}

/// A light from straight above. The layers of its map are cleared to the `heights` of roofs, and each
/// covers a square of that `half_width` about x = -2.
fn roofs(rig: &Rig, direction: DepthDirection, layers: &[(f32, f32)]) -> Shadow {
    let map = rig.gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 8, height: 8, depth_or_array_layers: layers.len() as u32 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Depth32Float,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let (near, far) = if direction == DepthDirection::Standard { (1.0, 13.0) } else { (13.0, 1.0) };
    let above = look_at_mat4(Vec3::new(-2.0, 10.0, 0.0), Vec3::X * -2.0, Vec3::Z);
    let cascade = |(layer, &(height, half)): (u32, &(f32, f32))| {
        let matrix = directx::orthographic(-half, half, -half, half, near, far) * above;
        let view = map.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let load = wgpu::LoadOp::Clear(matrix.project_point3(Vec3::Y * height).z);
        let attachment = wgpu::RenderPassDepthStencilAttachment {
            view: &view,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        };
        let depth_stencil_attachment = Some(attachment);
        let pass = wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
        rig.gpu.run(|encoder| drop(encoder.begin_render_pass(&pass)));
        matrix
    };
    Shadow::new(&map, direction, (0..).zip(layers).map(cascade))
}

fn sunlit(shadow: &Shadow) -> Canvas {
    let mut canvas = flat();
    (canvas.view.ambient, canvas.view.light_color) = (Vec3::splat(0.25), Vec3::ONE);
    canvas.view.shadow = Some(shadow.clone());
    canvas
}

#[test]
fn the_first_cascade_that_holds_a_particle_takes_its_key_light_on_both_paths() {
    let (shaded, sunny) = (0.25, 0.75);
    let places = [
        (-2.0, 2.5, sunny),
        (-2.0, 1.0, shaded),
        (0.0, 1.0, sunny),
        (0.0, -1.0, shaded),
        // Past the far plane, and beside the map.
        (0.0, -3.5, shaded),
        (2.0, -1.0, sunny),
    ];
    let render = json!({ "lit": true, "profile": "square" });
    let mut rig =
        rig(json!({ "capacity": 6, "spawn": {}, "initial": { "size": 0.4 }, "render": render }));
    places.iter().for_each(|it| rig.emitter().burst("a", Vec3::new(it.0, it.1, 0.0), 1).unwrap());
    rig.run(1, 0.0);
    for direction in [DepthDirection::Standard, DepthDirection::Reversed] {
        let shadow = roofs(&rig, direction, &[(2.0, 1.0), (0.0, 3.0)]);
        for canvas in [sunlit(&shadow).computed_only(), sunlit(&shadow).hardware_only()] {
            let picture = canvas.draw(&mut rig);
            places.iter().for_each(|it| assert_near(picture.at(it.0, it.1).x, it.2, 0.003));
        }
    }
}

#[test]
fn the_cascades_may_begin_at_any_layer_of_the_map() {
    let mut rig = lit(0.4, json!({}));
    let mut shadow = roofs(&rig, DepthDirection::Reversed, &[(-1.0, 3.0), (1.0, 3.0)]);
    shadow.cascades.truncate(1);
    for (first_layer, expected) in [(0, 0.75), (1, 0.25)] {
        shadow.first_layer = first_layer;
        assert_near(sunlit(&shadow).draw(&mut rig).at(0.0, 0.0).x, expected, 0.003);
    }
    shadow.first_layer = 2;
    let result = rig.gpu.run(|it| rig.particles.prepare_view(it, &sunlit(&shadow).view, None));
    assert_refused(result, &["view.shadow.first_layer"]);
}

#[test]
fn a_shadow_crosses_a_sprite_that_is_lit_for_each_pixel_and_the_bias_moves_it() {
    let mut rig = lit(6.0, json!({ "lit_per_pixel": true }));
    let mut shadow = roofs(&rig, DepthDirection::Reversed, &[(1.0, 3.0)]);
    for bias in [0.0, 0.5] {
        shadow.bias = bias;
        let shaded_area = 4.0 * (4.0 - bias);
        assert_near(sunlit(&shadow).draw(&mut rig).sum().x / 256.0, 27.0 - 0.5 * shaded_area, 0.02);
    }
}

#[test]
fn both_paths_give_the_same_picture_of_a_cloud_among_lights_and_shadow() {
    let shape = json!({ "type": "box", "half_extents": [4, 4, 2] });
    let render = json!({ "lit": true, "forward_scatter": 0.4, "blend": "additive" });
    let cloud = layer(
        3000,
        json!({ "shape": shape, "initial": { "size": [0.02, 0.4] }, "render": render }),
    );
    let mut rig = Rig::new(json!([cloud]));
    let mut canvas = sunlit(&roofs(&rig, DepthDirection::Standard, &[(1.0, 3.0)]));
    let unlit = canvas.draw(rig.run(1, 0.0));
    let light =
        |nth: u16| Light::point(Vec3::X * (f32::from(nth) / 32.0 - 4.0), Vec3::splat(0.05), 3.0);
    canvas.view.lights = (0..256).map(light).collect();
    let computed = canvas.draw(&mut rig);
    let difference = computed.difference(&canvas.hardware_only().draw(&mut rig));
    assert!(difference > 0.0 && difference < TOLERANCE, "{difference}");
    assert!(unlit.difference(&computed) > 0.2);
}

#[test]
fn bad_lights_and_shadows_are_refused_with_their_place() {
    let mut rig = lit(1.0, json!({}));
    let light = Light::point(Vec3::ZERO, Vec3::ONE, 1.0);
    let shadow = roofs(&rig, DepthDirection::Standard, &[(1.0, 3.0)]);
    let color = Canvas::new().texture(&rig, TextureFormat::Rgba8Unorm, 1);
    let with =
        |map, cascades: &[Mat4]| sunlit(&Shadow::new(map, shadow.direction, cascades.to_vec()));
    let cases = [
        (lit_by(&[light; 257]), "256 lights"),
        (lit_by(&[light, Light::point(Vec3::NAN, Vec3::ONE, 1.0)]), "view.lights[1].position"),
        (lit_by(&[light.spot(Vec3::ZERO, 0.1, 0.2)]), "view.lights[0].direction"),
        (lit_by(&[light.spot(Vec3::X, 0.3, 0.2)]), "view.lights[0].inner_angle"),
        (with(color.texture(), &[Mat4::IDENTITY]), "view.shadow.map"),
        (with(&shadow.map, &[Mat4::IDENTITY; 2]), "1 layer"),
        (with(&shadow.map, &[Mat4::NAN]), "view.shadow.cascades[0]"),
    ];
    for (canvas, words) in cases {
        let result = rig.gpu.run(|encoder| rig.particles.prepare_view(encoder, &canvas.view, None));
        assert_refused(result, &[words]);
    }
    let unlit = json!([layer(1, json!({ "render": { "lit_per_pixel": true } }))]);
    assert_refused(parse(unlit), &["layers[0].render.lit_per_pixel", "`lit`"]);
}
