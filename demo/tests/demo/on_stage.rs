//! The seams that have a GPU on one side.

use crate::game::nature::{Nature, Region};
use crate::game::stage::{Setup, Stage};
use demo::FootSplash;
use demo::TerrainDraws;
use geo_terrain::{
    Climate, GeoFrame, GeoScene, Geodetic, Landscape, SceneSettings, SourceOptions, TerrainSource,
    View,
};
use glam::{Vec3, vec3};
use harness::Gpu;
use particles::{Assets, Effect, Particles, Target};
use physics_bridge::direction;
use render_deferred::{Quality, Renderer, Settings, Weather};
use shell::STEP;

use crate::game::world::{Fox, Start};
use crate::rig;

const SIZE: [u32; 2] = [240, 135];

#[test]
fn foot_splashes_follow_the_speed_and_stop_at_rest_and_in_the_air() {
    let gpu = Gpu::shared();
    let mut fox = rig::fox(&rig::loaded("generated", Start::default()));
    let mut particles =
        Particles::new(&gpu.device, Target::new(wgpu::TextureFormat::Rgba16Float)).unwrap();
    let effect = Effect::from_json(include_str!("../../assets/foot-splash.json")).unwrap();
    let effect = particles.add_effect(&effect, &Assets::default()).unwrap();
    let splash = FootSplash::new(&mut particles, effect).unwrap();
    let thrown =
        |particles: &Particles| particles.counters(splash.emitter(), "droplets").unwrap().born;
    let mut thrown_in_a_second = |speed, grounded| {
        let before = thrown(&particles);
        (fox.speed, fox.grounded) = (speed, grounded);
        for _ in 0..20 {
            splash.follow(&mut particles, &fox).unwrap();
            gpu.run(|encoder| particles.simulate(encoder, 0.05)).unwrap();
        }
        (thrown(&particles) - before) as f32
    };
    assert_eq!(thrown_in_a_second(0.0, true), 0.0);
    assert_eq!(thrown_in_a_second(6.0, false), 0.0);
    let (walking, running) = (thrown_in_a_second(2.0, true), thrown_in_a_second(6.0, true));
    assert!(walking > 50.0 && (running / walking - 3.0).abs() < 0.1, "{walking} and {running}");
}

#[test]
fn workers_upload_tiles_as_they_come_and_free_them_as_they_go() {
    let Gpu { device, queue, .. } = Gpu::shared();
    let renderer = Renderer::new(device, queue, Settings::preset(Quality::Low)).unwrap();
    let resident = || renderer.assets().resident_bytes();
    let mut world = rig::world("generated", Start::default());
    let mut terrain = TerrainDraws::new(&mut world.land.scene, renderer.assets());
    let mut draws = Vec::new();
    let mut look_from = |place: Vec3| {
        let view = View::new(&world.land.frame, place, Vec3::NEG_Z, Vec3::Y, 1.0, [640, 360]);
        loop {
            world.land.scene.update(&view, &[]);
            terrain.follow(&mut world.land.scene);
            if world.land.scene.is_idle() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let before = resident();
        let land = &mut world.land;
        terrain.refresh(&mut land.scene, &land.frame, &mut draws).unwrap();
        let tiles =
            world.land.scene.tiles().map(|tile| tile.mesh.world_from_tile(&world.land.frame));
        assert!(draws.iter().map(|draw| draw.transform).eq(tiles));
        assert!(resident() <= before + 256 * draws.len() as u64, "only materials are made here");
        (before, world.land.scene.stats().loaded)
    };
    let (bytes, loaded) = look_from(Vec3::Y * 50.0);
    let journey = (1..=8_u8).map(|leg| look_from(vec3(f32::from(leg) * 9000.0, 50.0, 0.0)));
    let (bytes_after, loaded_after) = journey.last().unwrap();
    println!("{bytes} bytes for {loaded} tiles, then {bytes_after} for {loaded_after}");
    assert!(bytes > 1 << 20 && loaded_after > 2 * loaded && bytes_after < bytes * 3 / 2);
}

#[test]
fn a_scene_without_workers_is_uploaded_and_freed_through_its_events() {
    let Gpu { device, queue, .. } = Gpu::shared();
    let renderer = Renderer::new(device, queue, Settings::preset(Quality::Low)).unwrap();
    let mut settings = SceneSettings::default();
    (settings.workers, settings.max_screen_error) = (0, 8.0);
    let source = TerrainSource::open("generated", &SourceOptions::default()).unwrap();
    let mut scene = GeoScene::new(source, None, settings).unwrap();
    let mut terrain = TerrainDraws::new(&mut scene, renderer.assets());
    let (mut draws, mut resident) = (Vec::new(), Vec::new());
    // The last place is new, so that something is built after the first has been evicted.
    for (lon, height) in [(-112.1071, 2300.0), (-112.1071, 1e7), (60.0, 1e6)] {
        let frame = GeoFrame::new(Geodetic::new(lon, 36.0608, height));
        let view = View::new(&frame, Vec3::ZERO, vec3(0.1, -1.0, 0.0), Vec3::Y, 1.0, [640, 360]);
        let mut updates = 0;
        while updates < 2 || !scene.is_idle() {
            scene.update(&view, &[]);
            terrain.refresh(&mut scene, &frame, &mut draws).unwrap();
            let tiles = scene.tiles().map(|tile| tile.mesh.world_from_tile(&frame));
            assert!(draws.iter().map(|draw| draw.transform).eq(tiles));
            updates += 1;
        }
        resident.push(renderer.assets().resident_bytes());
    }
    assert!(resident[0] > 1 << 20 && resident[2] < resident[0] / 2, "{resident:?}");
}

struct Theatre {
    world: rig::Run,
    stage: Stage,
    picture: wgpu::TextureView,
}

impl Theatre {
    fn new() -> Self {
        Self::in_weather(Weather::new(1.0))
    }

    fn in_weather(weather: Weather) -> Self {
        let Gpu { device, queue, .. } = Gpu::shared();
        let setup = Setup {
            warm_up: false,
            drops: if weather.rain() > 0.0 { 3000 } else { 0 },
            fox: None,
            hours: Some(10.0),
            weather,
            quality: shell::Quality::Medium,
        };
        let nature = Nature::bare(Region::of(Climate::only(Landscape::Desert)));
        let renderer = Renderer::new(device, queue, Settings::preset(Quality::Medium)).unwrap();
        let mut world = rig::world("generated", Start::default());
        let terrain = TerrainDraws::new(&mut world.land.scene, renderer.assets());
        let mut stage = Stage::new(device, queue, renderer, terrain, nature, &setup).unwrap();
        stage.renderer.resize(SIZE[0], SIZE[1]).unwrap();
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        world.start.nose = stage.nose();
        rig::open_gate(&mut world);
        Self { world, stage, picture: texture.create_view(&Default::default()) }
    }

    fn play(&mut self, velocity: Vec3, frames: u32) {
        for _ in 0..frames {
            rig::step(&mut self.world, velocity);
            Gpu::shared().run(|encoder| self.stage.simulate(encoder, &self.world, STEP)).unwrap();
        }
    }

    fn draw(&mut self) -> Vec<u8> {
        Gpu::shared()
            .run(|encoder| {
                self.stage.draw_geometry(encoder, &mut self.world)?;
                self.stage.draw_rest(encoder, self.picture.texture())
            })
            .unwrap();
        Gpu::shared().read_texture(self.picture.texture())
    }
}

fn mean_difference(a: &[u8], b: &[u8]) -> f32 {
    a.iter().zip(b).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

#[test]
fn the_picture_does_not_jump_when_the_anchor_moves() {
    let mut theatre = Theatre::new();
    theatre.play(direction(rig::cast(&theatre.world).outward + 90.0) * Fox::WALK, 90);
    let counts = theatre.stage.counts().unwrap();
    assert!(counts.ripples >= 4 && counts.drops.contacts[0] > 0 && counts.foot_splashes > 0);
    let settled: Vec<_> = (0..14).map(|_| theatre.draw()).collect();
    let flicker = mean_difference(&settled[12], &settled[13]);

    let new_from_old = theatre.world.move_anchor(vec3(1500.0, -20.0, 1400.0)).unwrap();
    theatre.stage.rebase(new_from_old).unwrap();
    Gpu::shared().run(|encoder| theatre.stage.simulate(encoder, &theatre.world, 0.0)).unwrap();
    let after = theatre.draw();
    let jump = mean_difference(&settled[13], &after);
    // Ground detail that slid, or rain left behind, would show only as the history fades.
    let later = (0..12).map(|_| theatre.draw()).last().unwrap();
    let drift = mean_difference(&settled[13], &later);
    println!("flicker {flicker}, jump {jump}, drift {drift}");
    assert!(jump < 1.5 * flicker + 0.1 && drift < 3.0 * flicker + 0.3);

    theatre.play(Vec3::ZERO, 20);
    assert!(mean_difference(&later, &theatre.draw()) > 2.0 * drift, "the measure sees real change");
    assert!(theatre.stage.counts().unwrap().drops.contacts[0] > counts.drops.contacts[0]);
}

#[test]
fn rain_splashes_on_the_foxs_back() {
    let mut theatre = Theatre::new();
    theatre.play(Vec3::ZERO, 30);
    theatre.draw();
    let (gpu, renderer) = (Gpu::shared(), &theatre.stage.renderer);
    let feet = rig::cast(&theatre.world).fox.state(&theatre.world.land.physics).unwrap().feet;

    let mut rain = Effect::from_json(include_str!("../../assets/rain.json")).unwrap();
    let drops = &mut rain.layers[0];
    drops.shape = particles::shape::Disc::new(0.8).into();
    drops.initial.velocity = Vec3::NEG_Y * 10.0;
    let mut particles = Particles::new(&gpu.device, demo::particle_target()).unwrap();
    let effect = particles.add_effect(&rain, &Default::default()).unwrap();
    let emitter = particles.add_emitter(effect, Default::default()).unwrap();
    particles.emitter_mut(emitter).unwrap().burst("rain", feet + Vec3::Y * 1.2, 2000).unwrap();
    // The drops get to 0.3 m above the paws.
    let splashes = gpu.run(|encoder| {
        demo::draw_particles(encoder, renderer, &mut particles, &demo::particle_view(renderer))
            .unwrap();
        (0..3).for_each(|_| particles.simulate(encoder, 0.03).unwrap());
        particles.snapshot(encoder, emitter, "splash").unwrap()
    });
    let splashes = loop {
        match splashes.particles() {
            Some(arrived) => break arrived,
            None => std::thread::yield_now(),
        }
    };
    let on_the_back = splashes.iter().filter(|it| it.position.y > feet.y + 0.35).count();
    // Seen from above, the fox covers about a tenth of the disc, and a drop makes four splashes.
    assert!((200..2000).contains(&on_the_back), "{on_the_back} of {}", splashes.len());
}

#[test]
fn dry_weather_leaves_no_ripples_and_no_splashes() {
    let mut theatre = Theatre::in_weather(Weather::new(0.3));
    theatre.play(direction(rig::cast(&theatre.world).outward + 180.0) * Fox::WALK, 90);
    let counts = theatre.stage.counts().unwrap();
    assert!(theatre.world.score.distance > 2.0);
    assert_eq!((counts.ripples, counts.foot_splashes, counts.drops.born), (0, 0, 0));
}

#[test]
fn levels_of_detail_are_blended_except_near_a_point_of_interest() {
    let Gpu { device, queue, .. } = Gpu::shared();
    let renderer = Renderer::new(device, queue, Settings::preset(Quality::Low)).unwrap();
    let mut settings = SceneSettings::default();
    (settings.workers, settings.max_screen_error) = (0, 12.0);
    let source = TerrainSource::open("generated", &SourceOptions::default()).unwrap();
    let mut scene = GeoScene::new(source, None, settings).unwrap();
    let mut terrain = TerrainDraws::new(&mut scene, renderer.assets());
    let frame = GeoFrame::new(Geodetic::new(-112.1071, 36.0608, 2200.0));
    let (mut draws, mut blended, mut updates) = (Vec::new(), 0, 0);
    while updates < 2 || !scene.is_idle() {
        let view = View::new(&frame, Vec3::ZERO, Vec3::X, Vec3::Y, 1.0, [640, 360]);
        scene.update(&view, &[geo_terrain::PointOfInterest::new(frame.anchor(), 10.0)]);
        scene.proposal().map(|it| it.id).map(|id| scene.accept(id));
        terrain.blend(0.05);
        terrain.refresh(&mut scene, &frame, &mut draws).unwrap();
        for (tile, draw) in scene.tiles().zip(&draws) {
            assert!(!tile.is_near || draw.dither == (0.0..1.0));
        }
        let (coming, going) = draws.split_at(scene.tiles().count());
        // What one has yet to take, another has yet to give up.
        for draw in coming.iter().filter(|it| it.dither.end < 1.0) {
            assert!(going.iter().any(|it| it.dither.start == draw.dither.end && !it.casts_shadow));
            blended += 1;
        }
        updates += 1;
    }
    terrain.refresh(&mut scene, &frame, &mut draws).unwrap();
    assert!(
        blended > 20
            && draws.len() == scene.tiles().count()
            && draws.iter().all(|it| it.dither == (0.0..1.0))
    );
}

#[test]
fn trees_follow_the_imagery_and_keep_out_of_the_clearing() {
    /// Woods to the west of Mather Point, and sand to the east.
    struct Halves;
    impl geo_terrain::TileSource for Halves {
        type Tile = geo_terrain::ImageTile;
        fn info(&self) -> geo_terrain::SourceInfo {
            geo_terrain::SourceInfo::new("halves", 16)
        }
        fn load(
            &self,
            tile: geo_terrain::TileId,
        ) -> Result<Option<Self::Tile>, geo_terrain::Error> {
            let lon = |at: u32| {
                geo_terrain::Tiling::WebMercator
                    .lon_lat(tile, (f64::from(at % 64) + 0.5) / 64.0, 0.0)
                    .0
            };
            let colour =
                |at| if lon(at) < -112.1071 { [50, 70, 40, 255] } else { [200, 170, 140, 255] };
            geo_terrain::ImageTile::new(64, (0..64 * 64).flat_map(colour).collect()).map(Some)
        }
    }
    let Gpu { device, queue, .. } = Gpu::shared();
    let renderer = Renderer::new(device, queue, Settings::preset(Quality::Low)).unwrap();
    let region = Region { has_imagery: true, ..Region::of(Climate::only(Landscape::Desert)) };
    let nature = Nature::new(renderer.assets(), region, shell::Quality::Low).unwrap();
    let mut settings = SceneSettings::default();
    (settings.max_screen_error, settings.scatter) =
        (30.0, nature.species.iter().map(|it| it.rule.clone()).collect());
    let source = TerrainSource::open("generated", &SourceOptions::default()).unwrap();
    let mut scene =
        GeoScene::new(source, Some(geo_terrain::ImagerySource::new(Halves).unwrap()), settings)
            .unwrap();
    let mut terrain = TerrainDraws::with_species(&mut scene, renderer.assets(), &nature.species);
    let frame = GeoFrame::new(Geodetic::new(-112.1071, 36.057, 2160.0));
    while !scene.is_idle() {
        scene.update(
            &View::new(&frame, Vec3::Y * 30.0, Vec3::NEG_Y, Vec3::NEG_Z, 2.5, [640, 640]),
            &[],
        );
        terrain.follow(&mut scene);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let trees = |terrain: &TerrainDraws, east: f32| {
        let camera =
            render_deferred::Camera::looking_at(vec3(east, 60.0, 0.0), Vec3::X * east, Vec3::NEG_Z);
        nature.totals(&terrain.count_in_view(
            &scene,
            &frame,
            &camera.orthographic(200.0, 200.0),
            1.0,
        ))[0]
    };
    let woods = trees(&terrain, -115.0);
    assert!(woods > 120 && trees(&terrain, 115.0) == 0, "{woods}");
    terrain.set_clearing(frame.to_geodetic(Vec3::X * -115.0));
    assert!(trees(&terrain, -115.0) < woods);
}
