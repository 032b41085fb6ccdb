//! Plays the real client against the real server, and saves a screenshot of every screen in the folder named by the
//! first argument. A second argument picks one part: `dungeons`, `tower`, `arena` or `accounts`.

mod accounts;
mod arena;
#[path = "../../tests/played/rig/mod.rs"]
mod rig;
mod tower;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use blackthorn::app::{App, Name};
use blackthorn::local::Pilot;
use blackthorn::scene::{Layer, Look, Mark};
use game::bot::Bot;
use game::content::Sources;
use protocol::{Marks, Pose, Rank, Role, TILE};

use self::rig::{Host, Player, Wifi, shows, together, together_until};

/// A screenshot's name, and a predicate for the frame to capture.
type Subject<'a> = (&'a str, fn(&App) -> bool);

/// Takes screenshots of one player's client.
struct Album {
    folder: PathBuf,
    player: Player,
}

impl Album {
    async fn after(&mut self, script: &str, name: &str) {
        self.player.play(&format!("{script}; shot {}/{name}.png", self.folder.display())).await;
    }

    /// Lets the bot play until `is_good_frame` is true, and takes a screenshot. Fails after ten runs.
    async fn when(&mut self, name: &str, is_worthy: impl Fn(&App) -> bool) -> Result<()> {
        let is_worthy = |app: &App| app.screen() == Name::Dungeon && app.is_ready() && is_worthy(app);
        for _ in 0..10 {
            if self.player.play_until("autoplay dungeon; autoplay result", &is_worthy).await {
                self.after("", name).await;
                return Ok(());
            }
        }
        bail!("ten runs gave no picture of {name}")
    }

    /// Plays a run as far as its boss. Takes each screenshot in either list when its predicate is true, and removes it
    /// from the list.
    async fn collect(&mut self, wanted: &mut Vec<Subject<'_>>, extras: &mut Vec<Subject<'static>>) {
        let mut pilot = Pilot::with(Bot::slayer(1.into()));
        let due = |app: &App, list: &[Subject]| list.iter().position(|it| app.screen() == Name::Dungeon && it.1(app));
        while self.player.fly_until(&mut pilot, |app| due(app, wanted).or(due(app, extras)).is_some()).await {
            let name = match due(&self.player.0, wanted) {
                Some(place) => wanted.remove(place).0,
                None => extras.remove(due(&self.player.0, extras).unwrap_or_default()).0,
            };
            self.after("", name).await;
        }
    }
}

fn count(app: &App, is_wanted: impl Fn(&Look) -> bool) -> usize {
    app.scene().world.stamps().filter(|stamp| is_wanted(&stamp.look)).count()
}

fn is_a_good_fight(app: &App) -> bool {
    count(app, |look| matches!(look, Look::Warning { progress: 0.4.., .. })) >= 1
        && count(app, |look| matches!(look, Look::Shadow { .. })) >= 4
        && count(app, |look| matches!(look, Look::Block { width: ..3, .. })) >= 8
        && count(app, |look| matches!(look, Look::Sprite(_, style) if style.flash.is_some())) == 0
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name the folder for the pictures")?);
    std::fs::create_dir_all(&folder)?;
    let (scratch, part) = (tempfile::tempdir()?, std::env::args().nth(2));
    let is_wanted = |name| part.as_ref().is_none_or(|part| part == name);
    // Each part has its own client data folders, because a remembered server adds a line to the title screen.
    if is_wanted("tower") {
        tower::alone(&folder, &scratch.path().join("tower")).await?;
        tower::as_three(&folder, &scratch.path().join("tower")).await?;
    }
    if is_wanted("arena") {
        arena::all(&folder, &scratch.path().join("arena")).await?;
    }
    if is_wanted("accounts") {
        accounts::online(&folder, &scratch.path().join("accounts")).await?;
        accounts::offline(&folder, &scratch.path().join("accounts")).await?;
    }
    if is_wanted("dungeons") {
        dungeons(&folder, &scratch.path().join("dungeons")).await?;
    }
    Ok(())
}

async fn dungeons(folder: &Path, scratch: &Path) -> Result<()> {
    let (host, device) = (Host::new(&scratch.join("server"), Some("192.168.1.20")), scratch.join("device"));
    let mut album = Album { folder: folder.into(), player: host.launch(&device, None) };

    album.after("until title", "title").await;
    album.after("tap Up; tap Up; tap Up; tap A; type 192.168.1.20; wait 100", "address").await;
    album.after("tap Start; until error", "error").await;
    host.restart(6).await;
    album.after("tap A; until create; tap Down; tap A; type Wrenlock; wait 100", "keyboard").await;
    album.after("tap Start; wait 200", "create").await;
    for class in ["rogue", "ranger", "mage"] {
        album.after("tap Up; tap Up; tap Right; tap Down; tap Down", class).await;
    }
    album.after("tap Up; tap Up; tap Right; tap Down; tap Down; tap A; until hub; wait 1500", "counsel").await;
    album.after("wait 8000", "hub").await;
    album.after("hold Up 400; hold Right 700; hold Up 250; tap A; until talk; wait 1500", "talk").await;
    album.player.play("tap B; autoplay portal").await;
    album.after("tap A; until entry", "entry").await;
    album.after("tap Up; tap Up; tap A", "warning").await;
    album.after("tap B; tap B", "portal").await;
    album.when("fight", is_a_good_fight).await?;
    album
        .when("loot", |app| shows(app, "Take") && app.world().is_some_and(|(world, _)| world.loadout().bag.len() > 1))
        .await?;
    album.after("tap R1; wait 200; tap Select; until bag", "bag").await;
    album.player.play_until("autoplay result", |app| shows(app, "Extracting")).await;
    album.after("wait 1500", "extracting").await;
    album.after("tap L2; until map", "map").await;
    album.after("tap B; autoplay result", "extracted").await;
    album.after("autoplay dungeon; tap Start; until pause", "pause").await;
    album.after("tap Down; tap A; until settings", "settings").await;
    album.after("tap Up; tap Up; tap Up; tap A; until buttons; tap Down; tap A", "buttons").await;
    album.after("tap Start; tap B; tap B; tap Down; tap A; until help", "help").await;
    for page in ["rules", "finds", "together", "town-help", "tower-help", "arena-help"] {
        album.after("tap R1", page).await;
    }
    album.after("tap B; tap Down; wait 300; tap A; tap Down", "give-up").await;
    album.after("tap A; until result", "died").await;
    album.player.play("tap A; until hub").await;
    host.stop().await;
    album.after("wait 500", "reconnecting").await;
    host.restart(6).await;
    album.after("wait 1500; tap Start; tap Up; tap Up; tap Up; tap A; until characters", "characters").await;

    let impostor = Host::new(&scratch.join("another"), Some("192.168.1.20"));
    impostor.restart(4).await;
    album.player = impostor.launch(&device, Some("Wrenlock"));
    album.after("until trust", "trust").await;
    town(&album.folder, scratch).await;
    depths(&album.folder, scratch).await?;
    company(&album.folder, scratch).await
}

async fn town(folder: &Path, scratch: &Path) {
    let host = Host::new(&scratch.join("veteran"), None);
    let player = host.launch_a_veteran(&scratch.join("veteran's"), "ranger", &Sources::embedded()).await;
    let mut album = Album { folder: folder.into(), player };
    let learn = "tap A; wait 100; tap Down; tap Right; tap A; wait 100; tap Down; tap Left; tap A; wait 100; tap Down";
    album.after(&format!("tap Select; {learn}"), "perks").await;
    album.after("tap A; wait 100; tap R1", "equipment").await;
    album.after("tap R1; tap Select; tap Select; tap Down; tap Right", "stash").await;
    album.after("tap R1", "character").await;
    album.after("tap B; autoplay compactor; tap Right; tap Right; tap Right; tap Right", "compactor").await;
    album.after("tap Y", "sell").await;
    album.after("tap Down; tap A; wait 100; tap B; autoplay trader; tap Down; tap Down", "trader").await;
    album.after("tap R1; hold Left 1000", "bank").await;
    album.after("tap A; wait 100; tap B; autoplay forge; tap Right", "anvil").await;
    album.after("tap A; tap A; wait 4000; tap Down", "forge").await;
    album.after("tap B; tap B; autoplay codex; wait 100; tap R1; tap Down", "codex").await;
    album.player.play("tap B; autoplay result; autoplay hub; wait 8000").await;
    album.after("autoplay bounties", "bounties").await;
    album.after("tap B; hold Right 500; hold Up 100; wait 500", "keepers").await;
}

/// Captures each biome and its boss, with the classes in turn, and also a shrine, a vault and an elite.
async fn depths(folder: &Path, scratch: &Path) -> Result<()> {
    let biomes =
        Sources::embedded().get("content/biomes.toml").context("there are no biomes")?.parse::<toml::Table>()?;
    let tour =
        [("crypt", "warden"), ("thornwood", "ranger"), ("foundry", "rogue"), ("rime", "mage"), ("archive", "ranger")];
    let mut extras: Vec<Subject> = vec![
        ("shrine", |app| shows(app, "Pray")),
        ("vault", |app| shows(app, "Unlock")),
        ("elite", |app| is_composed(app) && foes_near(app, 4).any(|rank| matches!(rank, Rank::Elite(_)))),
    ];
    for (biome, class) in tour {
        let mut sources =
            rig::edited(rig::gentle(), "content/portals.toml", "compactor_chance = 0", "compactor_chance = 100");
        sources = rig::edited(sources, "content/portals.toml", "health = 80", "health = 250");
        sources
            .set("content/biomes.toml", &toml::Table::from_iter([(biome.into(), biomes[biome].clone())]).to_string());
        let boss = format!("{biome}-boss");
        let mut wanted: Vec<Subject> = vec![(biome, is_a_portrait), (&boss, is_a_boss_fight)];
        // Each attempt uses a new world, because a full stash would block the next run.
        for run in 0..8 {
            let mut host = Host::new(&scratch.join(format!("{biome}-{run}")), None);
            host.value = [run; 32];
            let player = host.launch_a_veteran(&scratch.join("veteran's"), class, &sources).await;
            let mut album = Album { folder: folder.into(), player };
            album.player.play("autoplay dungeon; tap B; tap B; tap L2; tap B; tap Select; tap B; tap X; tap Y").await;
            if (biome, run) == ("crypt", 0) {
                album.after("autoplay compactor; wait 300", "dungeon-compactor").await;
                album.player.play("tap B").await;
            }
            album.collect(&mut wanted, &mut extras).await;
            if wanted.is_empty() {
                break;
            }
        }
        ensure!(wanted.is_empty(), "eight runs gave no picture of {}", wanted[0].0);
    }
    ensure!(extras.is_empty(), "no picture of {}", extras[0].0);
    Ok(())
}

fn foes_near(app: &App, tiles: i32) -> impl Iterator<Item = &Rank> {
    let (here, things) = (app.field().body().position, app.field().visible(&app.session().replica));
    let near =
        things.filter(move |(thing, figure)| thing.is_hostile(figure) && here.within(thing.position, tiles * TILE));
    near.filter_map(|(_, figure)| if let Role::Foe { rank, .. } = &figure.role { Some(rank) } else { None })
}

/// Returns whether the frame shows a fight with ordinary enemies, well inside a room.
fn is_a_portrait(app: &App) -> bool {
    is_composed(app)
        && app.field().boss(&app.session().replica).is_none()
        && foes_near(app, 5).count() >= 3
        && foes_near(app, 1).count() == 0
}

/// Returns whether the hero is away from walls, an attack is about to land, and no flash or text hides the scene.
fn is_composed(app: &App) -> bool {
    let (terrain, here) = (app.session().replica.terrain(), app.field().body().position.tile());
    here.around(2).all(|tile| !terrain.kind(tile).wall)
        && count(app, |look| matches!(look, Look::Warning { progress: 0.6.., .. })) >= 1
        && count(app, |look| matches!(look, Look::Sprite(_, style) if style.flash.is_some())) == 0
        && app.scene().world.layer(Layer::Air).iter().filter(|it| matches!(it.look, Look::Sprite(..))).count() <= 3
        && app.scene().strings().count() <= 12
        && !app.scene().marks.iter().any(|(_, mark)| matches!(mark, Mark::Text { scale: 4, .. }))
}

fn is_a_boss_fight(app: &App) -> bool {
    let is_roused = app.field().boss(&app.session().replica).is_some_and(|(boss, ..)| {
        boss.wounds > 3
            && matches!(boss.pose, Pose::Windup | Pose::Ability)
            && boss.position.within(app.field().body().position, 5 * TILE)
    });
    is_roused && is_composed(app)
}

/// Drives several players, and takes screenshots of the first one's client.
struct Group<'a> {
    folder: &'a Path,
    players: Vec<Player>,
}

impl Group<'_> {
    async fn after(&mut self, scripts: &[&str], name: &str) {
        together(&mut self.players, scripts).await;
        together(&mut self.players, &[&format!("shot {}/{name}.png", self.folder.display()), ""]).await;
    }

    async fn when(&mut self, scripts: &[&str], name: &str, is_worthy: impl Fn(&App) -> bool) -> Result<()> {
        ensure!(together_until(&mut self.players, scripts, |all| is_worthy(&all[0].0)).await, "no picture of {name}");
        self.after(&[""], name).await;
        Ok(())
    }
}

fn heroes_near(app: &App, mark: Marks) -> usize {
    let (here, things) = (app.field().body().position, app.field().visible(&app.session().replica));
    things
        .filter(|(thing, _)| thing.marks.has(mark) && thing.wounds < 32 && here.within(thing.position, 5 * TILE))
        .count()
}

async fn company(folder: &Path, scratch: &Path) -> Result<()> {
    let host = Host::new(&scratch.join("shared"), Some("192.168.1.20")).over(&Wifi::new(60, 20));
    host.restart_with(1, &rig::edited(rig::gentle(), "content/portals.toml", "attack = 12", "attack = 30")).await;
    let mut group = Group { folder, players: vec![host.launch(&scratch.join("Wrenlock"), None)] };
    group.after(&["until title; tap Down; tap Down; tap A; until find"], "find").await;
    group.after(&["tap A; until create; tap X; type Wrenlock; tap Start; type sloe gin"], "login").await;
    group.players[0] = host.launch(&scratch.join("Wrenlock"), Some("Wrenlock"));
    together(&mut group.players, &["autoplay result; autoplay hub; hold Down 300"]).await;
    for (look, (name, way)) in (1..).zip([("Ashford", "Left"), ("Briarwick", "Right"), ("Cinderpike", "Down+Left")]) {
        group.players.push(host.launch(&scratch.join(name), None));
        let join = format!(
            "until title; tap Down; tap Down; tap A; tap A; until create; {} tap Down; tap A; type {name}; tap Start; tap A; until hub; hold {way} 500",
            "tap Right;".repeat(look)
        );
        together(&mut group.players, &[vec![""; look], vec![&join]].concat()).await;
    }
    let dress = format!(
        "autoplay result; autoplay hub; autoplay stash; {} tap B; hold Left 500",
        "tap A; wait 300; tap Right;".repeat(7)
    );
    together(&mut group.players, &["", &dress, ""]).await;
    group.after(&["", "tap L2; wait 400; tap A; tap B; tap R2; tap Right; tap A; tap B; wait 300", ""], "town").await;
    together(&mut group.players, &["tap L2; tap A; wait 600; tap Up; tap Up; tap Up; tap A; wait 300", ""]).await;
    group.after(&["wait 5000", "", "tap L2; tap A; tap B", ""], "people").await;
    let says = |text: &str| format!("tap R2; tap X; type {text}; tap Start; tap B");
    group
        .after(
            &["tap B; tap R2; wait 900", &says("Unstable first?"), &says("Lead on"), &says("Anyone for PvPvE after?")],
            "chat",
        )
        .await;
    group.after(&["tap Y", ""], "mute").await;
    group.after(&["tap B; tap B; autoplay stash; tap A; wait 300; tap R2; until gift", ""], "gift").await;
    let (call, agree) = ("autoplay entry; wait 300; tap Down; tap Down; tap A", "until call; tap Down; tap A");
    group.after(&["tap B; tap B; until call", call, ""], "call").await;
    group.after(&["tap Down; tap A; until queue; wait 6000", "", agree, ""], "queue").await;

    together(
        &mut group.players,
        &["until dungeon; wait 500", "until dungeon; hold Left 400", "until dungeon; hold Up 400", ""],
    )
    .await;
    group
        .after(&["wait 300; tap R2", "tap R2; wait 300; tap Right; tap Right; tap A; hold Down 400", ""], "ping")
        .await;
    let give_up = "tap Start; wait 300; tap Up; tap Up; tap Up; tap A; tap Down; tap A";
    together(&mut group.players, &["tap B; hold Down 200", &format!("hold Left 300; {give_up}; wait 3500"), ""]).await;
    let on = ["autoplay result", "", "", ""];
    group.when(&on, "corpse", |app| shows(app, "Search")).await?;
    group.when(&on, "rescue", |app| shows(app, "gets it back")).await?;
    let is_hunted = |app: &App| app.screen() == Name::Dungeon && app.field().foes(&app.session().replica).count() > 3;
    together_until(&mut group.players, &on, |all| is_hunted(&all[0].0)).await;
    group.when(&["wait 90000", ""], "downed", |app| shows(app, "come in 11")).await?;
    group.after(&[&format!("{give_up}; wait 7000"), "", "hold Left 300", ""], "watching").await;

    group.players.truncate(2);
    together(
        &mut group.players,
        &[
            "tap B; autoplay hub; wait 65000; tap Start; tap Down; tap A; tap Up; tap Up; tap A; tap B; tap B",
            "autoplay hub",
        ],
    )
    .await;
    let is_a_clash = |all: &[Player]| {
        let app = &all[0].0;
        app.screen() == Name::Dungeon && heroes_near(app, Marks::RIVAL) > 0 && heroes_near(app, Marks::ALLY) > 0
    };
    for _ in 0..10 {
        together(&mut group.players, &["autoplay entry; wait 300; tap Up; tap Up; tap A; until dungeon", agree]).await;
        if together_until(&mut group.players, &["autoplay result; autoplay hub"], is_a_clash).await {
            group.after(&[""], "rivals").await;
            return Ok(());
        }
    }
    bail!("ten runs gave no picture of rivals")
}
