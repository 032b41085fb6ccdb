//! Tests that frames do not allocate once a benchmark scene has warmed up.

use std::collections::BTreeSet;

use blackthorn::app::App;
use blackthorn::dev::bench::{BenchRun, BenchScene, MEASURED_FRAMES, scenes};
use blackthorn::gfx::atlas::Atlas;
use blackthorn::platform::{self, DisplayBackend, PlatformOptions};
use blackthorn::saves::Zoom;
use protocol::{ArchetypeId, GameEvent, Loadout, RunBuild};
use strum::VariantArray;

/// The text-bearing data received from the server so far. New text must be stored, so a frame that receives some may
/// allocate.
#[derive(Default)]
struct ReceivedText {
    archetypes: BTreeSet<ArchetypeId>,
    loadout: Loadout,
    build: RunBuild,
}

impl ReceivedText {
    /// Records what `app` has received, and returns whether it includes new text.
    fn update(&mut self, app: &App) -> bool {
        let replica = app.session().replica();
        let known = self.archetypes.len();
        self.archetypes.extend(replica.things().iter().map(|thing| thing.archetype));
        let loadout = std::mem::replace(&mut self.loadout, replica.loadout().clone());
        let build = std::mem::replace(&mut self.build, replica.build().clone());
        self.archetypes.len() > known
            || build != self.build
            || loadout != self.loadout
            || replica.events().iter().any(|event| matches!(event, GameEvent::Notice { .. }))
    }
}

#[test]
fn no_warm_frame_allocates() {
    assert_no_warm_frame_allocates(scenes().filter(|scene| !scene.is_worst_case()).copied());
}

#[test]
fn no_warm_frame_of_the_worst_scene_allocates_in_any_style_at_any_zoom() {
    let worst = scenes().filter(|scene| scene.is_worst_case());
    assert_no_warm_frame_allocates(worst.flat_map(|scene| Zoom::VARIANTS.iter().map(|&zoom| scene.at_zoom(zoom))));
}

fn assert_no_warm_frame_allocates(scenes: impl Iterator<Item = BenchScene>) {
    let options = PlatformOptions {
        display: DisplayBackend::Headless,
        rotated: None,
        input: None,
        data_folder: None,
        unattended: true,
    };
    let atlas = Atlas::embedded().unwrap().into();
    let mut platform = platform::open(&options).unwrap();
    for scene in scenes {
        let mut bench = BenchRun::warmed_up(&scene, &atlas, platform.as_mut()).unwrap();
        let name = format!("{} at zoom {}", scene.name, u8::from(scene.zoom()));
        let mut text = ReceivedText::default();
        let mut allocating_frames = 0;
        text.update(&bench.app);
        for frame in 0..MEASURED_FRAMES {
            bench.prepare_frame().unwrap();
            let count = allocation_counter::measure(|| bench.run_frame(platform.as_mut()).unwrap()).count_total;
            let has_new_text = text.update(&bench.app);
            assert!(count == 0 || has_new_text, "frame {frame} of the scene {name} allocates {count} times");
            allocating_frames += u32::from(count > 0);
        }
        assert!(allocating_frames <= MEASURED_FRAMES / 25, "the scene {name} never gets warm");
    }
}
