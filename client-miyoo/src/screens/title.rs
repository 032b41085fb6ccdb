//! The title screen, and the screen for typing a server's address.

use super::find::Find;
use super::settings::Options;
use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::network::{Address, Target};
use crate::scene::{Layer, Look, Rect, VIEW, WIDTH};
use crate::ui::colour::{AETHER, CREAM, STONE};
use crate::ui::{Keyboard, List, PADDING, Painter, Pen, ROW, Typed, hints};

/// Draws the title backdrop and its rising particles. It is behind every screen that has no world.
pub fn draw_backdrop(ui: &mut Painter) {
    let world = &mut ui.scene.world;
    world.stamp(Layer::Ground, (0, 0), Look::Tile(ui.atlas.sprite("title.backdrop").nth(0)));
    let mut chance = fastrand::Rng::with_seed(1);
    for _ in 0..24 {
        let rise = ((ui.now / chance.u32(70..160)).wrapping_add(chance.u32(..1000)) % 150) as i32;
        let x = chance.i32(0..VIEW.0) + (rise % 24 - 12).abs() / 3;
        let colour = if chance.bool() { CREAM } else { AETHER };
        world.stamp(Layer::Air, (x, VIEW.1 - rise), Look::Block { colour, width: 1, height: 1 });
    }
}

enum Choice {
    Play(Target),
    Find,
    Address,
    Settings,
    Quit,
}

pub struct Title {
    choices: Vec<(String, Choice)>,
    list: List,
}

impl Title {
    pub fn new(context: &Context) -> Self {
        let last = context.saves.settings.servers.iter().find_map(|server| server.address.parse::<Address>().ok());
        let mut choices = vec![("Play offline".into(), Choice::Play(Target::Offline))];
        choices.extend(last.map(|it| (format!("Join {}", it.shortened(21)), Choice::Play(Target::Server(it)))));
        let rest = [
            ("Host for friends", Choice::Play(Target::Host)),
            ("Find servers", Choice::Find),
            ("Enter address", Choice::Address),
            ("Settings", Choice::Settings),
            ("Quit", Choice::Quit),
        ];
        choices.extend(rest.map(|(label, choice)| (label.into(), choice)));
        Self { choices, list: List::default() }
    }
}

impl Screen for Title {
    fn name(&self) -> Name {
        Name::Title
    }

    fn update(&mut self, context: &mut Context) -> Step {
        self.list.update(&context.pad, self.choices.len(), &mut context.sound);
        if context.cancels() {
            self.list.cursor = self.choices.len() - 1;
        }
        match &self.choices[self.list.cursor].1 {
            _ if !context.confirms() => {}
            Choice::Play(target) => context.connect(target.clone()),
            Choice::Find => return Step::open(Find::new(context)),
            Choice::Address => return Step::open(EnterAddress(Keyboard::for_address(&context.address))),
            Choice::Settings => return Step::open(Options::default()),
            Choice::Quit => return Step::Quit,
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        ui.picture(70, 38, "title.logo");
        let width = self.choices.iter().map(|(label, _)| ui.width(label)).max().unwrap_or(0) + 2 * PADDING + 50;
        let height = self.choices.len() as i32 * ROW + 2 * PADDING;
        let inside = ui.panel(Rect::centred(hints::BAR.y - 10 - height, width, height));
        for (index, (label, _)) in self.choices.iter().enumerate() {
            self.list.line(ui, inside, index, label);
        }
        hints::bar(ui, &[(Button::Up, "Move"), (Button::A, "Choose")]);
        ui.text(WIDTH - 10, hints::BAR.y + 8, Pen::of(STONE).right(), env!("CARGO_PKG_VERSION"));
    }
}

struct EnterAddress(Keyboard);

impl Screen for EnterAddress {
    fn name(&self) -> Name {
        Name::Address
    }

    fn update(&mut self, context: &mut Context) -> Step {
        match self.0.update(&context.pad, &context.typed, &mut context.sound) {
            None => {}
            Some(Typed::Cancelled) => return Step::Close,
            Some(Typed::Done(text)) => match text.parse() {
                Ok(address) => {
                    context.address = text;
                    context.sound.play("menu_confirm");
                    context.connect(Target::Server(address));
                }
                Err(advice) => {
                    self.0.advice = advice;
                    context.sound.play("menu_deny");
                }
            },
        }
        Step::Stay
    }

    fn draw(&self, ui: &mut Painter, _: &Context) {
        self.0.draw(ui);
    }

    fn is_typing(&self) -> bool {
        true
    }
}
