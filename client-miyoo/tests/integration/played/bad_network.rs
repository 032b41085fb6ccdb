//! Tests of prediction, lag compensation and reconnection over a bad link: a 150 ms round trip, up to 50 ms of jitter
//! each way, stalls and cuts.

use std::time::Duration;

use blackthorn::app::{App, ScreenId};
use blackthorn::gfx::draw_list::Layer;
use blackthorn::gfx::rng::Rng;
use blackthorn::net::session::Phase;
use game::content::Sources;
use protocol::{Move, PIXEL, Point, Role, RunOutcome, Shape, StatusFlags, TILE, Thing};
use rand::RngExt;
use tempfile::TempDir;
use tokio::time::Instant;

use crate::rig::{self, FRAME_MS, Host, Player, Wifi, play_all, play_all_until, shows};

struct Fixture {
    host: Host,
    wifi: Wifi,
    player: Player,
    folder: TempDir,
}

impl Fixture {
    async fn new(wifi: Wifi, sources: &Sources) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = Host::new(&folder.path().join("server"), Some("pi"));
        host.restart_with(6, sources).await;
        let player = host.via(&wifi).launch(&folder.path().join("device"), Some("Wren"));
        Self { host, wifi, player, folder }
    }

    /// Starts a dungeon run over a link with a 150 ms round trip and up to 50 ms of jitter each way.
    async fn in_a_run(sources: &Sources) -> Self {
        let mut fixture = Self::new(Wifi::new(150, 50), sources).await;
        fixture.player.play("autoplay dungeon; wait 1000").await;
        fixture
    }

    /// Starts a run in which every enemy is an `enemy_id` with high health and low damage, and walks to within four
    /// tiles of one.
    async fn duel(enemy_id: &str) -> Self {
        let mut sources = rig::with_one_biome(Sources::embedded(), "crypt");
        edit(&mut sources, "content/enemies.toml", |it| {
            it[enemy_id]["stats"] = toml_value("{ hp = 200, atk = 2 }");
            it[enemy_id]["pack"] = toml_value("[1, 1]");
        });
        edit(&mut sources, "content/biomes.toml", |it| {
            it["crypt"]["enemies"] = toml_value(&format!("{{ {enemy_id} = 1 }}"));
        });
        edit(&mut sources, "content/portals.toml", |it| it["portal"][0]["packs"] = toml_value("[1, 1]"));
        let mut fixture = Self::in_a_run(&sources).await;
        assert!(fixture.player.play_until("autoplay result", |app| enemy_within(app, 4 * TILE).is_some()).await);
        fixture
    }

    async fn stall_and_recover(&mut self) {
        self.wifi.stall(1000);
        self.player.play("wait 2000").await;
    }

    /// Plays until the client is receiving snapshots again, and returns how long that took. Panics after five seconds.
    async fn time_to_reconnect(&mut self) -> Duration {
        let began = Instant::now();
        let tick = self.player.app.session().replica().tick();
        let is_back = |app: &App| app.replica_and_body().is_some_and(|(world, _)| world.tick() > tick + 9);
        assert!(self.player.play_until("wait 5000", is_back).await);
        began.elapsed()
    }
}

fn edit(sources: &mut Sources, file: &str, change: impl Fn(&mut toml::Table)) {
    let mut table = sources.get(file).unwrap().parse().unwrap();
    change(&mut table);
    sources.set(file, &table.to_string());
}

fn toml_value(text: &str) -> toml::Value {
    format!("it = {text}").parse::<toml::Table>().unwrap()["it"].clone()
}

fn hero_position(app: &App) -> Point {
    app.client_world().body().position
}

/// Returns an enemy that is drawn within `range` of the hero, at its interpolated position.
fn enemy_within(app: &App, range: i32) -> Option<Thing> {
    let enemies = app
        .client_world()
        .visible_things(app.session().replica())
        .filter(|(thing, archetype)| thing.is_hostile(archetype));
    enemies.map(|(thing, _)| *thing).find(|thing| hero_position(app).within(thing.position, range))
}

fn health(app: &App) -> u16 {
    app.session().replica().status().run.as_ref().unwrap().health.current
}

#[tokio::test(start_paused = true)]
async fn a_step_and_a_swing_show_on_the_frame_of_the_press_even_in_a_stall() {
    let mut fixture = Fixture::in_a_run(&Sources::embedded()).await;
    for stall_ms in [0, 1000] {
        fixture.wifi.stall(stall_ms);
        fixture.player.play("wait 200").await;
        let look = |app: &App| (app.client_world().drawn_position(), app.draw_list().world.layer(Layer::Air).len());
        let before = look(&fixture.player.app);
        fixture.player.play_until("hold Left 200", |_| true).await;
        assert!(look(&fixture.player.app).0.x < before.0.x);
        fixture.player.play_until("tap A", |_| true).await;
        assert!(look(&fixture.player.app).1 > before.1);
        fixture.player.play("wait 2000").await;
    }
}

#[tokio::test(start_paused = true)]
async fn prediction_is_never_corrected_on_a_clean_or_jittery_link() {
    for wifi in [Wifi::new(0, 0), Wifi::new(150, 0), Wifi::new(150, 50)] {
        let mut fixture = Fixture::new(wifi, &Sources::embedded()).await;
        let mut rng = Rng::new(2);
        for place in ["until hub", "autoplay dungeon"] {
            fixture.player.play(place).await;
            for _ in 0..40 {
                let direction = ["Up", "Down", "Left", "Right", "Up+Left", "Down+Right"][rng.random_range(0..6_usize)];
                fixture
                    .player
                    .play(&format!(
                        "hold {direction} {}; wait {}",
                        rng.random_range(20..500_u32),
                        rng.random_range(0..100_u32)
                    ))
                    .await;
            }
        }
        assert_eq!(fixture.player.app.client_world().net_graph.corrections, 0);
        fixture.wifi.stall(1000);
        fixture.player.play("hold Left 300; hold Up 300; hold Right 600; wait 1000").await;
        assert!(fixture.player.app.client_world().net_graph.corrections > 0);
    }
}

#[tokio::test(start_paused = true)]
async fn another_player_moves_smoothly_between_stalls() {
    let Fixture { host, wifi, player, folder } = Fixture::new(Wifi::new(150, 50), &Sources::embedded()).await;
    let mut players = [player, host.via(&Wifi::new(150, 50)).launch(&folder.path().join("another"), Some("Ash"))];
    play_all(&mut players, &["until hub; wait 5000", "until hub; hold Right 600"]).await;
    let other = |app: &App| {
        let replica = app.session().replica();
        let mut heroes = app
            .client_world()
            .visible_things(replica)
            .filter(|(it, archetype)| archetype.role == Role::Hero && it.id != replica.status().me);
        heroes.next().unwrap().0.position.x
    };
    let expected_stride =
        i32::from(players[0].app.session().replica().loadout().move_config.walk_speed) * 30 * FRAME_MS as i32 / 1000;
    for (lap, direction) in ["Left", "Right"].into_iter().cycle().take(12).enumerate() {
        if lap % 3 == 2 {
            wifi.stall(1000);
            play_all(&mut players, &["wait 2500"]).await;
        }
        let mut track = Vec::new();
        let watch = |players: &[Player]| {
            track.push(other(&players[0].app));
            false
        };
        play_all_until(&mut players, &["", &format!("hold {direction} 1000; wait 700")], watch).await;
        let mut strides: Vec<i32> =
            track.windows(2).map(|pair| (pair[1] - pair[0]).abs()).skip_while(|&it| it == 0).collect();
        strides.truncate(strides.iter().rposition(|&stride| stride > 0).unwrap());
        // Skip five frames at each end, because a walk's first and last snapshots cover only part of a stride.
        let steady = &strides[5..strides.len() - 5];
        assert!(
            steady.len() > 40
                && steady.iter().all(|stride| (expected_stride / 3..=expected_stride * 3 / 2).contains(stride)),
            "{expected_stride} {strides:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn lag_compensation_lets_a_swing_hit_what_is_drawn_in_reach() {
    for enemy_id in ["cryptbat", "rattler"] {
        let mut fixture = Fixture::duel(enemy_id).await;
        let reach = i32::from(fixture.player.app.session().replica().loadout().move_config.attack_reach);
        for swing in 0..10 {
            if swing % 3 == 2 {
                fixture.stall_and_recover().await;
            }
            let is_ahead = |app: &App| {
                enemy_within(app, reach).is_some_and(|enemy| {
                    hero_position(app).angle_to(enemy.position).difference(app.client_world().body().facing) < 56
                })
            };
            // A tap turns the hero only on the next tick, so the facing is checked between taps, never during one.
            let mut turns = ["Left", "Down", "Right", "Up"].iter().cycle().take(80);
            while !fixture.player.play_until("wait 600", is_ahead).await {
                fixture.player.play(&format!("tap {}", turns.next().expect("an enemy comes within reach"))).await;
            }
            let target = enemy_within(&fixture.player.app, reach).unwrap();
            fixture.player.play("tap A; wait 700").await;
            let after = fixture.player.app.session().replica().thing(target.id).unwrap();
            assert!(after.health_lost > target.health_lost, "swing {swing} at a {enemy_id} missed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn lag_compensation_accepts_a_dodge_that_is_in_time_on_screen_but_not_a_late_one() {
    let mut fixture = Fixture::duel("rattler").await;
    for ticks_left in [2, 4, 0, 2, 3, 0, 2, 2, 0, 2] {
        if ticks_left > 2 {
            fixture.stall_and_recover().await;
        }
        let is_due = |app: &App| {
            app.client_world().visible_things(app.session().replica()).any(|(telegraph, archetype)| {
                let Role::Telegraph { shape, ticks } = archetype.role else { return false };
                Shape::touches(shape, telegraph.position, telegraph.angle, hero_position(app), -PIXEL)
                    && app.client_world().tick() + ticks_left.max(1) >= telegraph.pose_tick + u32::from(ticks)
                    && app.client_world().body().cooldowns[Move::Dodge as usize] == 0
            })
        };
        assert!(fixture.player.play_until("wait 20000", is_due).await);
        let before = health(&fixture.player.app);
        fixture.player.play(if ticks_left == 0 { "wait 150; tap B; wait 450" } else { "tap B; wait 600" }).await;
        assert_eq!(health(&fixture.player.app) < before, ticks_left == 0, "with {ticks_left} ticks left");
    }
}

#[tokio::test(start_paused = true)]
async fn the_client_reconnects_within_two_seconds_after_a_cut_of_any_length() {
    let mut fixture = Fixture::in_a_run(&Sources::embedded()).await;
    let place = hero_position(&fixture.player.app);
    for cut_ms in [300, 700, 1200, 1400, 1800, 2300, 2600, 5000, 30_000] {
        fixture.wifi.cut(cut_ms);
        fixture.player.play(&format!("wait {cut_ms}")).await;
        let time = fixture.time_to_reconnect().await;
        assert!(time <= Duration::from_secs(2), "{time:?} after {cut_ms} ms");
        assert_eq!((fixture.player.app.screen(), hero_position(&fixture.player.app)), (ScreenId::Dungeon, place));
    }
}

#[tokio::test(start_paused = true)]
async fn the_client_reconnects_within_two_seconds_of_a_suspend_and_survives_a_stall() {
    let mut fixture = Fixture::in_a_run(&Sources::embedded()).await;
    for is_signalled in [true, false] {
        tokio::time::sleep(Duration::from_secs(30)).await;
        let tick = fixture.player.app.session().replica().tick();
        if is_signalled {
            fixture.player.app.on_wake();
        }
        let is_now = |app: &App| app.replica_and_body().is_some_and(|(world, _)| world.tick() > tick + 890);
        assert!(fixture.player.play_until("wait 2000", is_now).await);
    }
    fixture.wifi.stall(1000);
    assert!(!fixture.player.play_until("wait 3000", |app| app.session().outage.is_some()).await);
}

#[tokio::test(start_paused = true)]
async fn a_cut_at_each_step_of_looting_and_extracting_loses_nothing() {
    let mut sources = rig::easy_content();
    edit(&mut sources, "content/collapse.toml", |it| it["exits"]["wave_packs"] = toml_value("[0, 0, 0, 0, 0]"));
    let mut fixture = Fixture::in_a_run(&sources).await;
    let carried = |app: &App| {
        let loadout = app.session().replica().loadout();
        let mut ids: Vec<i64> = loadout.worn.iter().chain(&loadout.bag).map(|item| item.id.0).collect();
        ids.sort_unstable();
        ids
    };
    let is_extracting = |app: &App| {
        app.replica_and_body()
            .and_then(|(it, _)| it.thing(it.status().me))
            .is_some_and(|me| me.flags.has(StatusFlags::EXTRACTING))
    };
    let has_two = |app: &App| app.session().replica().loadout().bag.len() > 1 && enemy_within(app, 9 * TILE).is_none();
    let is_listed = |app: &App| !app.session().replica().nearby_loot().is_empty();
    type Step<'a> = (&'a str, &'a dyn Fn(&App) -> bool);
    let steps: [Step; 8] = [
        ("autoplay result", &|app| shows(app, "Open")),
        ("autoplay result", &|app| shows(app, "Take")),
        ("autoplay result", &has_two),
        ("tap Select; tap Left; tap Y; wait 500; tap Y; tap B; wait 500; tap R1", &|app| {
            app.screen() == ScreenId::Loot
        }),
        ("wait 1000", &is_listed),
        ("tap X; wait 1000", &|_| true),
        ("autoplay result", &|app| shows(app, "Hold to")),
        ("autoplay result", &is_extracting),
    ];
    for (number, (script, is_reached)) in steps.into_iter().enumerate() {
        assert!(
            fixture.player.play_until(script, is_reached).await,
            "step {number}: {:?}",
            fixture.player.app.script_state()
        );
        fixture.wifi.cut(1500);
        fixture.player.play("wait 3500").await;
    }
    let shown = carried(&fixture.player.app);
    fixture.player.play("until result").await;
    fixture.wifi.cut(1500);
    let mut kept: Vec<i64> =
        serde_json::from_value(fixture.player.play("tap A; wait 9000; tap A; until hub").await["items"].take())
            .unwrap();
    kept.sort_unstable();
    assert!(kept.len() > 4 && kept == shown);
}

#[tokio::test(start_paused = true)]
async fn a_portal_chosen_in_an_outage_is_refused_and_not_taken_later() {
    let mut fixture = Fixture::new(Wifi::new(150, 50), &Sources::embedded()).await;
    fixture.player.play("autoplay entry").await;
    fixture.wifi.cut(9000);
    fixture.player.play("wait 7000; tap A").await;
    assert!(shows(&fixture.player.app, "must wait"));
    fixture.player.play("tap B; tap B; wait 12000").await;
    assert!(fixture.player.app.screen() == ScreenId::Hub && fixture.player.app.replica_and_body().is_some());
}

#[tokio::test(start_paused = true)]
async fn a_minute_disconnected_in_pvpve_is_a_death() {
    let mut fixture = Fixture::new(Wifi::new(150, 50), &Sources::embedded()).await;
    fixture.player.play("autoplay entry; wait 300; tap Up; tap Up; tap A; tap Down; tap A; until dungeon").await;
    fixture.wifi.cut(75_000);
    fixture.player.play("until result 85000").await;
    assert!(
        matches!(&fixture.player.app.session().phase, Phase::Result(report) if matches!(report.outcome, RunOutcome::Died { .. }))
    );
}
