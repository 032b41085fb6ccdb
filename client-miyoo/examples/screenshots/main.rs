//! Plays the real client against the real server, and saves a screenshot of every screen in the folder named by the
//! first argument. A second argument picks one part: `dungeons`, `run`, `story`, `styles`, `tower`, `arena` or
//! `accounts`. The part `survey`, which shows every biome in every style, is taken only if it is picked.

mod accounts;
mod arena;
#[path = "../../tests/integration/rig/mod.rs"]
mod rig;
mod run;
mod story;
mod styles;
mod tower;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use blackthorn::app::{App, ScreenId};
use blackthorn::dev::autoplay::Autoplay;
use blackthorn::gfx::draw_list::{Layer, Primitive, UiCommand};
use game::content::Sources;
use game::modes::dungeon::bot::Bot;
use protocol::{EnemyRank, Pose, Role, StatusFlags, TILE};

use self::rig::{GIVE_UP, Host, Player, Wifi, play_all, play_all_until, shows};

/// A screenshot's name, and a predicate that is true on the frame to capture.
type WantedShot<'a> = (&'a str, fn(&App) -> bool);

/// Takes screenshots of one player's client.
struct SoloCamera {
    folder: PathBuf,
    player: Player,
}

impl SoloCamera {
    async fn capture_after(&mut self, script: &str, name: &str) {
        self.player.play(&format!("{script}; shot {}/{name}.png", self.folder.display())).await;
    }

    /// Lets the bot play until `is_good_frame` is true in a dungeon, and takes a screenshot. Fails if ten runs give no
    /// such frame.
    async fn capture_when(&mut self, name: &str, is_good_frame: impl Fn(&App) -> bool) -> Result<()> {
        let is_good_frame =
            |app: &App| app.screen() == ScreenId::Dungeon && app.is_screen_ready() && is_good_frame(app);
        for _ in 0..10 {
            if self.player.play_until("autoplay dungeon; autoplay result", &is_good_frame).await {
                self.capture_after("", name).await;
                return Ok(());
            }
        }
        bail!("ten runs gave no picture of {name}")
    }

    /// Plays a run to its result screen, with a bot that seeks out the boss. Takes each listed screenshot when its
    /// predicate is true, and removes it from its list. Those for this biome come before those that any biome can give.
    async fn capture_during_run(
        &mut self,
        this_biome: &mut Vec<WantedShot<'_>>,
        any_biome: &mut Vec<WantedShot<'static>>,
    ) {
        let mut autoplay = Autoplay::with_bot(Bot::boss_hunter(1.into()));
        let due =
            |app: &App, list: &[WantedShot]| list.iter().position(|it| app.screen() == ScreenId::Dungeon && it.1(app));
        while self
            .player
            .autoplay_until(&mut autoplay, |app| due(app, this_biome).or(due(app, any_biome)).is_some())
            .await
        {
            let name = match due(&self.player.app, this_biome) {
                Some(index) => this_biome.remove(index).0,
                None => any_biome.remove(due(&self.player.app, any_biome).unwrap_or_default()).0,
            };
            self.capture_after("", name).await;
        }
    }
}

fn count_primitives(app: &App, is_wanted: impl Fn(&Primitive) -> bool) -> usize {
    app.draw_list().world.commands().filter(|command| is_wanted(&command.primitive)).count()
}

fn is_a_good_fight(app: &App) -> bool {
    count_primitives(app, |look| matches!(look, Primitive::Telegraph { progress: 0.4.., .. })) >= 1
        && count_primitives(app, |look| matches!(look, Primitive::Shadow { .. })) >= 4
        && count_primitives(app, |look| matches!(look, Primitive::Particle { .. })) >= 8
        && count_primitives(app, |look| matches!(look, Primitive::Sprite(_, style) if style.silhouette.is_some())) == 0
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name the folder for the pictures")?);
    std::fs::create_dir_all(&folder)?;
    let scratch = tempfile::tempdir()?;
    let part = std::env::args().nth(2);
    let is_wanted = |name| part.as_ref().is_none_or(|part| part == name);
    // Each part has its own client data folders, because a remembered server adds a line to the title screen.
    if is_wanted("tower") {
        tower::capture_solo(&folder, &scratch.path().join("tower")).await?;
        tower::capture_squad(&folder, &scratch.path().join("tower")).await?;
    }
    if is_wanted("arena") {
        arena::capture_all(&folder, &scratch.path().join("arena")).await?;
    }
    if is_wanted("accounts") {
        accounts::capture_online(&folder, &scratch.path().join("accounts")).await?;
        accounts::capture_update(&folder, &scratch.path().join("update")).await;
        accounts::capture_offline(&folder, &scratch.path().join("accounts")).await?;
    }
    if is_wanted("run") {
        run::capture_all(&folder, &scratch.path().join("run")).await?;
    }
    if is_wanted("story") {
        story::capture_town(&folder, &scratch.path().join("story")).await?;
        story::capture_bosses(&folder, &scratch.path().join("story")).await?;
    }
    if is_wanted("styles") {
        styles::capture_all(&folder, &scratch.path().join("styles")).await?;
    }
    if part.as_deref() == Some("survey") {
        styles::capture_survey(&folder, &scratch.path().join("survey")).await?;
    }
    if is_wanted("dungeons") {
        capture_dungeons(&folder, &scratch.path().join("dungeons")).await?;
    }
    Ok(())
}

async fn capture_dungeons(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("server"), Some("192.168.1.20"));
    let device = scratch.join("device");
    let mut camera = SoloCamera { folder: folder.into(), player: host.launch(&device, None) };

    camera.capture_after("until title", "title").await;
    camera.capture_after("tap Up; tap Up; tap Up; tap A; type 192.168.1.20; wait 100", "address").await;
    camera.capture_after("tap Start; until error", "error").await;
    host.restart(6).await;
    camera.capture_after("tap A; until create; tap Down; tap A; type Wrenlock; wait 100", "keyboard").await;
    camera.capture_after("tap Start; wait 200", "create").await;
    for class in ["rogue", "ranger", "mage"] {
        camera.capture_after("tap Up; tap Up; tap Right; tap Down; tap Down", class).await;
    }
    camera.capture_after("tap Up; tap Up; tap Right; tap Down; tap Down; tap A; until hub; wait 500", "prologue").await;
    camera.capture_after("tap B; wait 1500", "counsel").await;
    camera.capture_after("wait 8000", "hub").await;
    camera.capture_after("hold Up 400; hold Right 700; hold Up 250; tap A; until talk; wait 1500", "talk").await;
    camera.player.play("tap B; autoplay portal").await;
    camera.capture_after("tap A; until entry", "entry").await;
    camera.capture_after("tap Up; tap Up; tap A", "warning").await;
    camera.capture_after("tap B; tap B", "portal").await;
    camera.capture_when("fight", is_a_good_fight).await?;
    camera
        .capture_when("loot", |app| {
            shows(app, "Take") && app.replica_and_body().is_some_and(|(world, _)| world.loadout().bag.len() > 1)
        })
        .await?;
    camera.capture_after("tap Select; until bag", "bag").await;
    camera.player.play_until("autoplay result", |app| shows(app, "Extracting")).await;
    camera.capture_after("wait 1500", "extracting").await;
    camera.capture_after("tap L2; until map", "map").await;
    camera.capture_after("tap B; autoplay result", "extracted").await;
    camera.capture_after("autoplay dungeon; tap Start; until pause", "pause").await;
    camera.capture_after("tap Down; tap A; until settings", "settings").await;
    camera.capture_after("tap Up; tap Up; tap Up; tap A; until buttons; tap Down; tap A", "buttons").await;
    camera.capture_after("tap Start; tap B; tap B; tap Down; tap A; until help", "help").await;
    for page in ["rules", "finds", "collapse-help", "build-help", "together", "town-help", "tower-help", "arena-help"] {
        camera.capture_after("tap R1", page).await;
    }
    camera.capture_after("tap B; tap Down; wait 300; tap A; tap Down", "give-up").await;
    camera.capture_after("tap A; until result", "died").await;
    camera.player.play("tap A; until hub").await;
    host.stop().await;
    camera.capture_after("wait 500", "reconnecting").await;
    host.restart(6).await;
    camera.capture_after("wait 1500; tap Start; tap Up; tap Up; tap Up; tap A; until characters", "characters").await;

    let other_host = Host::new(&scratch.join("another"), Some("192.168.1.20"));
    other_host.restart(4).await;
    camera.player = other_host.launch(&device, Some("Wrenlock"));
    camera.capture_after("until trust", "trust").await;
    capture_town(&camera.folder, scratch).await;
    capture_biomes(&camera.folder, scratch).await?;
    capture_multiplayer(&camera.folder, scratch).await
}

async fn capture_town(folder: &Path, scratch: &Path) {
    let host = Host::new(&scratch.join("veteran"), None);
    let player = host.launch_veteran(&scratch.join("veteran's"), "ranger", &Sources::embedded()).await;
    let mut camera = SoloCamera { folder: folder.into(), player };
    let learn = "tap A; wait 100; tap Down; tap Right; tap A; wait 100; tap Down; tap Left; tap A; wait 100; tap Down";
    camera.capture_after(&format!("tap Select; {learn}"), "perks").await;
    camera.capture_after("tap A; wait 100; tap R1; tap R1", "equipment").await;
    camera.capture_after("tap R1; tap Select; tap Select; tap Down; tap Right", "stash").await;
    camera.capture_after("tap R1", "character").await;
    camera.capture_after("tap B; autoplay compactor; tap Right; tap Right; tap Right; tap Right", "compactor").await;
    camera.capture_after("tap Y", "sell").await;
    camera.capture_after("tap Down; tap A; wait 100; tap B; autoplay trader; tap Down; tap Down", "trader").await;
    camera.capture_after("tap R1; hold Left 1000", "bank").await;
    camera.capture_after("tap A; wait 100; tap B; autoplay forge; tap Right", "anvil").await;
    camera.capture_after("tap A; tap A; wait 4000; tap Down", "forge").await;
    camera.capture_after("tap B; tap B; autoplay codex; wait 100; tap R1; tap Down", "codex").await;
    camera.player.play("tap B; autoplay result; autoplay hub; wait 8000").await;
    camera.capture_after("autoplay bounties", "bounties").await;
    camera.capture_after("tap B; hold Right 500; hold Up 100; wait 500", "keepers").await;
}

/// Captures each biome and its boss, using every class at least once, and also a shrine, a vault and an elite enemy.
async fn capture_biomes(folder: &Path, scratch: &Path) -> Result<()> {
    let tour =
        [("crypt", "warden"), ("thornwood", "ranger"), ("foundry", "rogue"), ("rime", "mage"), ("archive", "ranger")];
    let mut any_biome: Vec<WantedShot> = vec![
        ("shrine", |app| shows(app, "Pray")),
        ("vault", |app| shows(app, "Unlock")),
        ("elite", |app| is_well_framed(app) && enemies_near(app, 4).any(|rank| matches!(rank, EnemyRank::Elite(_)))),
    ];
    for (biome, class) in tour {
        let sources = only_biome(biome, "boss")?;
        let boss = format!("{biome}-boss");
        let this_biome: Vec<WantedShot> = vec![(biome, is_a_biome_shot), (&boss, is_a_boss_fight)];
        capture_in_runs(folder, &scratch.join(biome), class, &sources, this_biome, &mut any_biome).await?;
    }
    ensure!(any_biome.is_empty(), "no picture of {}", any_biome[0].0);
    Ok(())
}

/// Plays up to twenty runs, until it has every shot of `this_biome`. It takes those of `any_biome` that it can.
async fn capture_in_runs(
    folder: &Path,
    scratch: &Path,
    class: &str,
    sources: &Sources,
    mut this_biome: Vec<WantedShot<'_>>,
    any_biome: &mut Vec<WantedShot<'static>>,
) -> Result<()> {
    // Each attempt uses a new world, because an overfull stash would block the next run.
    for run in 0..20 {
        let mut host = Host::new(&scratch.join(run.to_string()), None);
        host.seed_contribution = [run; 32];
        let player = host.launch_veteran(&scratch.join("veteran's"), class, sources).await;
        let mut camera = SoloCamera { folder: folder.into(), player };
        camera.player.play("autoplay dungeon; tap B; tap B; tap L2; tap B; tap Select; tap B; tap X; tap Y").await;
        if run == 0 && this_biome[0].0 == "crypt" {
            camera.capture_after("autoplay compactor; wait 300", "dungeon-compactor").await;
            camera.player.play("tap B").await;
        }
        camera.capture_during_run(&mut this_biome, any_biome).await;
        if this_biome.is_empty() {
            break;
        }
    }
    ensure!(this_biome.is_empty(), "twenty runs gave no picture of {}", this_biome[0].0);
    Ok(())
}

/// Returns content with no quests, whose first portal always leads to `biome`, and has the boss that its `key` names.
fn only_biome(biome: &str, key: &str) -> Result<Sources> {
    let portals = "content/portals.toml";
    let sources = rig::edit_content(rig::easy_content(), portals, "compactor_chance = 0", "compactor_chance = 100");
    let sources = rig::edit_content(sources, portals, "health = 80", "health = 250");
    let mut sources = rig::with_one_biome(sources, biome);
    let mut biomes: toml::Table = sources.get("content/biomes.toml").unwrap_or_default().parse()?;
    let table = biomes[biome].as_table_mut().context("a biome is a table")?;
    table.insert("boss".into(), table[key].clone());
    table.remove("second_boss");
    sources.set("content/biomes.toml", &biomes.to_string());
    Ok(sources)
}

fn enemies_near(app: &App, tiles: i32) -> impl Iterator<Item = &EnemyRank> {
    let here = app.client_world().body().position;
    let things = app.client_world().visible_things(app.session().replica());
    let near = things
        .filter(move |(thing, archetype)| thing.is_hostile(archetype) && here.within(thing.position, tiles * TILE));
    near.filter_map(|(_, archetype)| if let Role::Enemy { rank, .. } = &archetype.role { Some(rank) } else { None })
}

/// Returns whether the frame shows at least three enemies near the hero and no boss, well inside a room.
fn is_a_biome_shot(app: &App) -> bool {
    is_well_framed(app)
        && app.client_world().boss(app.session().replica()).is_none()
        && enemies_near(app, 5).count() >= 3
        && enemies_near(app, 1).count() == 0
}

/// Returns whether the hero is away from walls, an attack is about to land, and no flash or text hides the scene.
fn is_well_framed(app: &App) -> bool {
    let terrain = app.session().replica().terrain();
    let here = app.client_world().body().position.tile();
    here.around(2).all(|tile| !terrain.kind(tile).wall)
        && count_primitives(app, |look| matches!(look, Primitive::Telegraph { progress: 0.6.., .. })) >= 1
        && count_primitives(app, |look| matches!(look, Primitive::Sprite(_, style) if style.silhouette.is_some())) == 0
        && app
            .draw_list()
            .world
            .layer(Layer::Air)
            .iter()
            .filter(|it| matches!(it.primitive, Primitive::Sprite(..)))
            .count()
            <= 3
        && app.draw_list().strings().count() <= 14
        && !app.draw_list().ui_commands.iter().any(|(_, mark)| matches!(mark, UiCommand::Text { scale: 4, .. }))
}

fn is_a_boss_fight(app: &App) -> bool {
    let is_attacking = app.client_world().boss(app.session().replica()).is_some_and(|(boss, ..)| {
        boss.health_lost > 3
            && matches!(boss.pose, Pose::Windup | Pose::Ability)
            && boss.position.within(app.client_world().body().position, 5 * TILE)
    });
    is_attacking && is_well_framed(app)
}

/// Drives several players, and takes screenshots of the first one's client.
struct GroupCamera<'a> {
    folder: &'a Path,
    players: Vec<Player>,
}

impl GroupCamera<'_> {
    async fn capture_after(&mut self, scripts: &[&str], name: &str) {
        play_all(&mut self.players, scripts).await;
        play_all(&mut self.players, &[&format!("shot {}/{name}.png", self.folder.display()), ""]).await;
    }

    async fn capture_when(&mut self, scripts: &[&str], name: &str, is_good_frame: impl Fn(&App) -> bool) -> Result<()> {
        ensure!(
            play_all_until(&mut self.players, scripts, |all| is_good_frame(&all[0].app)).await,
            "no picture of {name}"
        );
        self.capture_after(&[""], name).await;
        Ok(())
    }
}

fn heroes_near(app: &App, flag: StatusFlags) -> usize {
    let here = app.client_world().body().position;
    let things = app.client_world().visible_things(app.session().replica());
    things
        .filter(|(thing, _)| {
            thing.flags.has(flag)
                && thing.health_lost < protocol::Thing::MAX_HEALTH_LOST
                && here.within(thing.position, 5 * TILE)
        })
        .count()
}

async fn capture_multiplayer(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("shared"), Some("192.168.1.20")).via(&Wifi::new(60, 20));
    host.restart_with(1, &rig::edit_content(rig::easy_content(), "content/portals.toml", "attack = 12", "attack = 30"))
        .await;
    let mut group = GroupCamera { folder, players: vec![host.launch(&scratch.join("Wrenlock"), None)] };
    group.capture_after(&["until title; tap Down; tap Down; tap A; until find"], "find").await;
    group.capture_after(&["tap A; until create; tap X; type Wrenlock; tap Start; type sloe gin"], "login").await;
    group.players[0] = host.launch(&scratch.join("Wrenlock"), Some("Wrenlock"));
    play_all(&mut group.players, &[&("autoplay result; autoplay hub;".repeat(2) + "hold Down 300")]).await;
    for (look, (name, direction)) in
        (1..).zip([("Ashford", "Left"), ("Briarwick", "Right"), ("Cinderpike", "Down+Left")])
    {
        group.players.push(host.launch(&scratch.join(name), None));
        let join = format!(
            "until title; tap Down; tap Down; tap A; tap A; until create; {} tap Down; tap A; type {name}; tap Start; tap A; until hub; hold {direction} 500",
            "tap Right;".repeat(look)
        );
        play_all(&mut group.players, &[vec![""; look], vec![&join]].concat()).await;
    }
    let equip = format!(
        "autoplay result; autoplay hub; autoplay stash; {} tap B; hold Left 500",
        "tap A; wait 300; tap Right;".repeat(7)
    );
    play_all(&mut group.players, &["", &equip, ""]).await;
    group
        .capture_after(&["", "tap L2; wait 400; tap A; tap B; tap R2; tap Right; tap A; tap B; wait 300", ""], "town")
        .await;
    play_all(&mut group.players, &["tap L2; tap A; wait 600; tap Up; tap Up; tap Up; tap A; wait 300", ""]).await;
    group.capture_after(&["wait 5000", "", "tap L2; tap A; tap B", ""], "people").await;
    let says = |text: &str| format!("tap R2; tap X; type {text}; tap Start; tap B");
    group
        .capture_after(
            &["tap B; tap R2; wait 900", &says("Unstable first?"), &says("Lead on"), &says("Anyone for PvPvE after?")],
            "chat",
        )
        .await;
    group.capture_after(&["tap Y", ""], "mute").await;
    group.capture_after(&["tap B; tap B; autoplay stash; tap A; wait 300; tap R2; until gift", ""], "gift").await;
    let call = "autoplay entry; wait 300; tap Down; tap Down; tap A";
    let agree = "until call; tap Down; tap A";
    group.capture_after(&["tap B; tap B; until call", call, ""], "call").await;
    group.capture_after(&["tap Down; tap A; until queue; wait 6000", "", agree, ""], "queue").await;

    play_all(
        &mut group.players,
        &["until dungeon; wait 500", "until dungeon; hold Left 400", "until dungeon; hold Up 400", ""],
    )
    .await;
    group
        .capture_after(
            &["wait 300; tap R2", "tap R2; wait 300; tap Right; tap Right; tap A; hold Down 400", ""],
            "ping",
        )
        .await;
    play_all(&mut group.players, &["tap B; hold Down 200", &format!("hold Left 300; {GIVE_UP}; wait 3500"), ""]).await;
    let on = ["autoplay result", "", "", ""];
    group.capture_when(&on, "corpse", |app| shows(app, "Search")).await?;
    group.capture_when(&on, "rescue", |app| shows(app, "gets it back")).await?;
    let has_many_enemies = |app: &App| {
        app.screen() == ScreenId::Dungeon && app.client_world().enemy_positions(app.session().replica()).count() > 3
    };
    play_all_until(&mut group.players, &on, |all| has_many_enemies(&all[0].app)).await;
    group.capture_when(&["wait 400000", ""], "downed", |app| shows(app, "come in 11")).await?;
    group.capture_after(&[&format!("{GIVE_UP}; wait 7000"), "", "hold Left 300", ""], "watching").await;

    group.players.truncate(2);
    play_all(
        &mut group.players,
        &[
            "tap B; autoplay hub; wait 65000; tap Start; tap Down; tap A; tap Up; tap Up; tap A; tap B; tap B",
            "autoplay hub",
        ],
    )
    .await;
    let sees_rival_and_ally = |all: &[Player]| {
        let app = &all[0].app;
        app.screen() == ScreenId::Dungeon
            && heroes_near(app, StatusFlags::RIVAL) > 0
            && heroes_near(app, StatusFlags::ALLY) > 0
    };
    for _ in 0..10 {
        play_all(&mut group.players, &["autoplay entry; wait 300; tap Up; tap Up; tap A; until dungeon", agree]).await;
        if play_all_until(&mut group.players, &["autoplay result; autoplay hub"], sees_rival_and_ally).await {
            group.capture_after(&[""], "rivals").await;
            return Ok(());
        }
    }
    bail!("ten runs gave no picture of rivals")
}
