//! Tests of prediction, lag compensation and reconnection over a bad link: a 150 ms round trip, up to 50 ms of jitter
//! each way, stalls and cuts.

use std::time::Duration;

use blackthorn::app::{App, Name};
use blackthorn::scene::Layer;
use blackthorn::session::Phase;
use game::content::Sources;
use protocol::{Fate, Marks, Move, PIXEL, Point, Role, Shape, TILE, Thing};
use tempfile::TempDir;
use tokio::time::Instant;

use crate::rig::{self, FRAME_MS, Host, Player, Wifi, shows, together, together_until};

struct Table {
    host: Host,
    wifi: Wifi,
    player: Player,
    folder: TempDir,
}

impl Table {
    async fn over(wifi: Wifi, sources: &Sources) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), Some("pi"));
        host.restart_with(6, sources).await;
        let player = host.over(&wifi).launch(&folder.path().join("device"), Some("Wren"));
        Self { host, wifi, player, folder }
    }

    /// Starts a run over the bad link.
    async fn in_a_run(sources: &Sources) -> Self {
        let mut table = Self::over(Wifi::new(150, 50), sources).await;
        table.player.play("autoplay dungeon; wait 1000").await;
        table
    }

    /// Starts a run and approaches one enemy of this kind, which has high health and low damage.
    async fn duel(species: &str) -> Self {
        let mut sources = Sources::embedded();
        edit(&mut sources, "content/enemies.toml", |it| {
            (it[species]["stats"], it[species]["pack"]) = (value("{ hp = 200, atk = 2 }"), value("[1, 1]"));
        });
        edit(&mut sources, "content/biomes.toml", |it| it["crypt"]["enemies"] = value(&format!("{{ {species} = 1 }}")));
        edit(&mut sources, "content/portals.toml", |it| it["portal"][0]["packs"] = value("[1, 1]"));
        let mut table = Self::in_a_run(&sources).await;
        assert!(table.player.play_until("autoplay result", |app| foe_within(app, 4 * TILE).is_some()).await);
        table
    }

    async fn sit_out_a_stall(&mut self) {
        self.wifi.stall(1000);
        self.player.play("wait 2000").await;
    }

    /// Returns the time from now until the client is receiving snapshots again.
    async fn time_to_return(&mut self) -> Duration {
        let (began, tick) = (Instant::now(), self.player.0.session().replica.tick());
        let is_back = |app: &App| app.world().is_some_and(|(world, _)| world.tick() > tick + 9);
        assert!(self.player.play_until("wait 5000", is_back).await);
        began.elapsed()
    }
}

fn edit(sources: &mut Sources, file: &str, change: impl Fn(&mut toml::Table)) {
    let path = format!("{}/../assets/{file}", env!("CARGO_MANIFEST_DIR"));
    let mut table = std::fs::read_to_string(path).unwrap().parse().unwrap();
    change(&mut table);
    sources.set(file, &table.to_string());
}

fn value(text: &str) -> toml::Value {
    format!("it = {text}").parse::<toml::Table>().unwrap()["it"].clone()
}

fn here(app: &App) -> Point {
    app.field().body().position
}

/// Returns an enemy that is drawn within `range` of the hero, at its interpolated position.
fn foe_within(app: &App, range: i32) -> Option<Thing> {
    let foes = app.field().visible(&app.session().replica).filter(|(thing, figure)| thing.is_hostile(figure));
    foes.map(|(thing, _)| *thing).find(|thing| here(app).within(thing.position, range))
}

fn health(app: &App) -> u16 {
    app.session().replica.status().run.as_ref().unwrap().health.0
}

#[tokio::test(start_paused = true)]
async fn a_step_and_a_swing_show_on_the_frame_of_the_press_even_in_a_stall() {
    let mut table = Table::in_a_run(&Sources::embedded()).await;
    for stall_ms in [0, 1000] {
        table.wifi.stall(stall_ms);
        table.player.play("wait 200").await;
        let look = |app: &App| (app.field().drawn_at(), app.scene().world.layer(Layer::Air).len());
        let before = look(&table.player.0);
        table.player.play_until("hold Left 200", |_| true).await;
        assert!(look(&table.player.0).0.x < before.0.x);
        table.player.play_until("tap A", |_| true).await;
        assert!(look(&table.player.0).1 > before.1);
        table.player.play("wait 2000").await;
    }
}

#[tokio::test(start_paused = true)]
async fn walking_is_never_corrected_on_a_clean_link_nor_by_jitter() {
    for wifi in [Wifi::new(0, 0), Wifi::new(150, 0), Wifi::new(150, 50)] {
        let (mut table, mut chance) = (Table::over(wifi, &Sources::embedded()).await, fastrand::Rng::with_seed(2));
        for place in ["until hub", "autoplay dungeon"] {
            table.player.play(place).await;
            for _ in 0..40 {
                let way = ["Up", "Down", "Left", "Right", "Up+Left", "Down+Right"][chance.usize(..6)];
                table.player.play(&format!("hold {way} {}; wait {}", chance.u32(20..500), chance.u32(..100))).await;
            }
        }
        assert_eq!(table.player.0.field().lag.corrections, 0);
        table.wifi.stall(1000);
        table.player.play("hold Left 300; hold Up 300; hold Right 600; wait 1000").await;
        assert!(table.player.0.field().lag.corrections > 0);
    }
}

#[tokio::test(start_paused = true)]
async fn another_player_moves_smoothly_between_stalls() {
    let Table { host, wifi, player, folder } = Table::over(Wifi::new(150, 50), &Sources::embedded()).await;
    let mut players = [player, host.over(&Wifi::new(150, 50)).launch(&folder.path().join("another"), Some("Ash"))];
    together(&mut players, &["until hub; wait 5000", "until hub; hold Right 600"]).await;
    let other = |app: &App| {
        let replica = &app.session().replica;
        let mut heroes = app
            .field()
            .visible(replica)
            .filter(|(it, figure)| figure.role == Role::Hero && it.id != replica.status().me);
        heroes.next().unwrap().0.position.x
    };
    let pace = i32::from(players[0].0.session().replica.loadout().tuning.walk) * 30 * FRAME_MS as i32 / 1000;
    for (lap, way) in ["Left", "Right"].into_iter().cycle().take(12).enumerate() {
        if lap % 3 == 2 {
            wifi.stall(1000);
            together(&mut players, &["wait 2500"]).await;
        }
        let mut track = Vec::new();
        let watch = |players: &[Player]| {
            track.push(other(&players[0].0));
            false
        };
        together_until(&mut players, &["", &format!("hold {way} 1000; wait 700")], watch).await;
        let mut strides: Vec<i32> =
            track.windows(2).map(|pair| (pair[1] - pair[0]).abs()).skip_while(|&it| it == 0).collect();
        strides.truncate(strides.iter().rposition(|&stride| stride > 0).unwrap());
        // The first and last snapshots of a walk cover only part of a stride.
        let steady = &strides[5..strides.len() - 5];
        assert!(
            steady.len() > 40 && steady.iter().all(|stride| (pace / 3..=pace * 3 / 2).contains(stride)),
            "{pace} {strides:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_swing_at_what_the_screen_shows_in_reach_hits_it() {
    for species in ["cryptbat", "rattler"] {
        let mut table = Table::duel(species).await;
        let reach = i32::from(table.player.0.session().replica.loadout().tuning.attack_reach);
        for swing in 0..10 {
            if swing % 3 == 2 {
                table.sit_out_a_stall().await;
            }
            let is_ahead = |app: &App| {
                foe_within(app, reach)
                    .is_some_and(|foe| here(app).angle_to(foe.position).gap(app.field().body().facing) < 56)
            };
            let look_about =
                "wait 600; tap Left; wait 600; tap Down; wait 600; tap Right; wait 600; tap Up;".repeat(20);
            assert!(table.player.play_until(&look_about, is_ahead).await);
            let target = foe_within(&table.player.0, reach).unwrap();
            table.player.play("tap A; wait 700").await;
            let after = table.player.0.session().replica.thing(target.id).unwrap();
            assert!(after.wounds > target.wounds, "swing {swing} at a {species} missed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_dodge_that_is_in_time_on_the_screen_is_in_time_and_a_late_one_is_not() {
    let mut table = Table::duel("rattler").await;
    for ticks_left in [2, 4, 0, 2, 3, 0, 2, 2, 0, 2] {
        if ticks_left > 2 {
            table.sit_out_a_stall().await;
        }
        let is_due = |app: &App| {
            app.field().visible(&app.session().replica).any(|(warning, figure)| {
                let Role::Warning { shape, ticks } = figure.role else { return false };
                Shape::touches(shape, warning.position, warning.angle, here(app), -PIXEL)
                    && app.field().tick() + ticks_left.max(1) >= warning.since + u32::from(ticks)
                    && app.field().body().cooldowns[Move::Dodge as usize] == 0
            })
        };
        assert!(table.player.play_until("wait 20000", is_due).await);
        let before = health(&table.player.0);
        table.player.play(if ticks_left == 0 { "wait 150; tap B; wait 450" } else { "tap B; wait 600" }).await;
        assert_eq!(health(&table.player.0) < before, ticks_left == 0, "with {ticks_left} ticks left");
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_cut_of_any_length_the_player_is_back_in_the_run_within_two_seconds_of_the_link() {
    let mut table = Table::in_a_run(&Sources::embedded()).await;
    let place = here(&table.player.0);
    for cut_ms in [300, 700, 1200, 1400, 1800, 2300, 2600, 5000, 30_000] {
        table.wifi.cut(cut_ms);
        table.player.play(&format!("wait {cut_ms}")).await;
        let time = table.time_to_return().await;
        assert!(time <= Duration::from_secs(2), "{time:?} after {cut_ms} ms");
        assert_eq!((table.player.0.screen(), here(&table.player.0)), (Name::Dungeon, place));
    }
}

#[tokio::test(start_paused = true)]
async fn after_thirty_seconds_asleep_the_player_is_back_within_two_seconds_and_a_stall_costs_no_connection() {
    let mut table = Table::in_a_run(&Sources::embedded()).await;
    for is_signalled in [true, false] {
        tokio::time::sleep(Duration::from_secs(30)).await;
        let tick = table.player.0.session().replica.tick();
        if is_signalled {
            table.player.0.wake();
        }
        let is_now = |app: &App| app.world().is_some_and(|(world, _)| world.tick() > tick + 890);
        assert!(table.player.play_until("wait 2000", is_now).await);
    }
    table.wifi.stall(1000);
    assert!(!table.player.play_until("wait 3000", |app| app.session().outage.is_some()).await);
}

#[tokio::test(start_paused = true)]
async fn a_cut_at_each_step_of_looting_and_extracting_loses_nothing() {
    let mut table = Table::in_a_run(&rig::gentle()).await;
    let carried = |app: &App| {
        let loadout = app.session().replica.loadout();
        let mut ids: Vec<i64> = loadout.worn.iter().chain(&loadout.bag).map(|item| item.id.0).collect();
        ids.sort_unstable();
        ids
    };
    let is_extracting = |app: &App| {
        app.world().and_then(|(it, _)| it.thing(it.status().me)).is_some_and(|me| me.marks.has(Marks::EXTRACTING))
    };
    let has_two = |app: &App| app.session().replica.loadout().bag.len() > 1 && foe_within(app, 9 * TILE).is_none();
    let is_listed = |app: &App| !app.session().replica.pile().is_empty();
    type Step<'a> = (&'a str, &'a dyn Fn(&App) -> bool);
    let steps: [Step; 8] = [
        ("autoplay result", &|app| shows(app, "Open")),
        ("autoplay result", &|app| shows(app, "Take")),
        ("autoplay result", &has_two),
        ("tap Select; tap Left; tap Y; wait 500; tap Y; tap B; wait 500; tap R1", &|app| app.screen() == Name::Loot),
        ("wait 1000", &is_listed),
        ("tap X; wait 1000", &|_| true),
        ("autoplay result", &|app| shows(app, "Hold to")),
        ("autoplay result", &is_extracting),
    ];
    for (number, (script, is_reached)) in steps.into_iter().enumerate() {
        assert!(table.player.play_until(script, is_reached).await, "step {number}: {:?}", table.player.0.state());
        table.wifi.cut(1500);
        table.player.play("wait 3500").await;
    }
    let shown = carried(&table.player.0);
    table.player.play("until result").await;
    table.wifi.cut(1500);
    let mut kept: Vec<i64> =
        serde_json::from_value(table.player.play("tap A; wait 9000; tap A; until hub").await["items"].take()).unwrap();
    kept.sort_unstable();
    assert!(kept.len() > 4 && kept == shown);
}

#[tokio::test(start_paused = true)]
async fn a_portal_chosen_in_an_outage_is_refused_and_not_taken_later() {
    let mut table = Table::over(Wifi::new(150, 50), &Sources::embedded()).await;
    table.player.play("autoplay entry").await;
    table.wifi.cut(9000);
    table.player.play("wait 7000; tap A").await;
    assert!(shows(&table.player.0, "must wait"));
    table.player.play("tap B; tap B; wait 12000").await;
    assert!(table.player.0.screen() == Name::Hub && table.player.0.world().is_some());
}

#[tokio::test(start_paused = true)]
async fn among_rivals_a_minute_away_is_a_death() {
    let mut table = Table::over(Wifi::new(150, 50), &Sources::embedded()).await;
    table.player.play("autoplay entry; wait 300; tap Up; tap Up; tap A; tap Down; tap A; until dungeon").await;
    table.wifi.cut(75_000);
    table.player.play("until result 85000").await;
    assert!(
        matches!(&table.player.0.session().phase, Phase::Result(report) if matches!(report.fate, Fate::Died { .. }))
    );
}
