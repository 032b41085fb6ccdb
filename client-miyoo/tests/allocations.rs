//! Tests that frames do not allocate once a benchmark scene has warmed up.

use std::collections::BTreeSet;

use blackthorn::app::App;
use blackthorn::art::Atlas;
use blackthorn::bench::{FRAMES, SETS, Take};
use blackthorn::platform::{self, Display, Wishes};
use protocol::{Cue, FigureId, Loadout};

/// The text-bearing data received from the server so far. New text must be stored, so a frame that receives some may
/// allocate.
#[derive(Default)]
struct Words {
    figures: BTreeSet<FigureId>,
    loadout: Loadout,
}

impl Words {
    /// Records what `app` has received, and returns whether it includes new text.
    fn have_grown(&mut self, app: &App) -> bool {
        let (replica, known) = (&app.session().replica, self.figures.len());
        self.figures.extend(replica.things().iter().map(|thing| thing.figure));
        let loadout = std::mem::replace(&mut self.loadout, replica.loadout().clone());
        self.figures.len() > known
            || loadout != self.loadout
            || replica.cues().iter().any(|cue| matches!(cue, Cue::Notice { .. }))
    }
}

#[test]
fn no_warm_frame_allocates() {
    let wishes = Wishes { display: Display::Headless, rotated: None, input: None, data_folder: None, unattended: true };
    let (atlas, mut platform) = (Atlas::embedded().unwrap().into(), platform::open(&wishes).unwrap());
    for set in &SETS {
        let (mut take, mut words) = (Take::warm(set, &atlas, platform.as_mut()).unwrap(), Words::default());
        let mut spared = 0;
        words.have_grown(&take.app);
        for frame in 0..FRAMES {
            take.prepare().unwrap();
            let count = allocation_counter::measure(|| take.play(platform.as_mut()).unwrap()).count_total;
            let brings_words = words.have_grown(&take.app);
            assert!(count == 0 || brings_words, "frame {frame} of the scene {} allocates {count} times", set.name);
            spared += u32::from(count > 0);
        }
        assert!(spared <= FRAMES / 50, "the scene {} never gets warm", set.name);
    }
}
