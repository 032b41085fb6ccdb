//! The screen for using healing orbs and staffs on a landing.

use protocol::{Gauge, OwnedSupply, SquadAnimalCard, SupplyKind, TowerOrder};

use super::common::send_order;
use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::net::session::Session;
use crate::screens::{Context, Screen, ScreenId, Transition};
use crate::ui::colour::{ASH, CORAL, CREAM, GOLD, LIME, SILVER, WHITE};
use crate::ui::item::{CARD_PANEL, SLOTS_PANEL};
use crate::ui::{LINE_HEIGHT, List, Painter, TextStyle, button_hints, wrap_index};

const VISIBLE_ROWS: usize = 6;
const ROW_HEIGHT: i32 = 60;
/// The number of supplies that are visible at once.
const VISIBLE_SUPPLIES: usize = 4;

pub(super) struct Supplies {
    animals: List,
    /// The cursor's index among the supplies that would help the selected animal.
    supply: usize,
    /// The sound to play when the pending request is granted.
    success_sound: Sound,
}

/// An animal of the squad.
struct Patient<'a> {
    owner: &'a str,
    /// The animal's index in its owner's team.
    place: u8,
    animal: &'a SquadAnimalCard,
}

/// Returns the squad's animals, in the order of its members.
fn patients(session: &Session) -> impl Iterator<Item = Patient<'_>> {
    let members = session.landing().into_iter().flat_map(|landing| &landing.climb.members);
    members.flat_map(|member| {
        (0..).zip(&member.animals).map(|(place, animal)| Patient { owner: &member.name, place, animal })
    })
}

/// Returns the kind of supply that an animal needs, if any.
fn needed_kind(animal: &SquadAnimalCard) -> Option<SupplyKind> {
    match animal.health.current {
        0 => Some(SupplyKind::Staff),
        current => (current < animal.health.max).then_some(SupplyKind::Orb),
    }
}

fn helpful_supplies<'a>(
    session: &'a Session,
    animal: &SquadAnimalCard,
) -> impl Iterator<Item = &'a OwnedSupply> + use<'a> {
    let kind = needed_kind(animal);
    session.tower().supplies.iter().filter(move |supply| supply.owned > 0 && Some(supply.card.kind) == kind)
}

impl Supplies {
    /// Opens the screen on the animal with the smallest share of its health.
    pub fn at_most_hurt(session: &Session) -> Self {
        let share = |Gauge { current, max }: Gauge<u32>| u64::from(current) * 1000 / u64::from(max.max(1));
        let most_hurt = patients(session).enumerate().min_by_key(|(_, patient)| share(patient.animal.health));
        Self { animals: List::at(most_hurt.map_or(0, |(index, _)| index)), supply: 0, success_sound: Sound::Mend }
    }

    fn draw_animals(&self, ui: &mut Painter, session: &Session) {
        let inside = ui.panel(SLOTS_PANEL);
        let area = Rect { width: inside.width - 4, ..inside };
        let is_solo = session.landing().is_none_or(|landing| landing.climb.members.len() == 1);
        let visible = patients(session).enumerate().filter(|&(index, _)| self.animals.is_visible(index, VISIBLE_ROWS));
        for (index, Patient { owner, animal, .. }) in visible {
            let row = self.animals.draw_row(ui, area, ROW_HEIGHT, index);
            let Gauge { current, max } = animal.health;
            ui.small_icon(row.x + 8, row.y + 14, &animal.art);
            let style = TextStyle::new(if index == self.animals.cursor { WHITE } else { SILVER });
            ui.text(row.x + 48, row.y + 10, style, &animal.name);
            if !is_solo {
                ui.text(row.right() - 12, row.y + 10, TextStyle::new(ASH).right(), owner);
            }
            let colour = if current < max.div_ceil(3) { CORAL } else { LIME };
            ui.bar(Rect::new(row.x + 48, row.y + 34, 150, 12), animal.health, colour);
            let style = TextStyle::new(colour).right();
            match current {
                0 => ui.text(row.right() - 12, row.y + 32, style, "Fallen"),
                _ => ui.text(row.right() - 12, row.y + 32, style, format_args!("{current}/{max}")),
            };
        }
        self.animals.draw_scroll_bar(ui, area, patients(session).count(), VISIBLE_ROWS, ROW_HEIGHT);
    }

    /// Draws the selected animal and the supplies that would help it. Returns how many of those there are.
    fn draw_card(&self, ui: &mut Painter, session: &Session, animal: &SquadAnimalCard) -> usize {
        let card = ui.panel(CARD_PANEL);
        let portrait_box = Rect { height: 150, ..card };
        ui.border(portrait_box, "ui.inset");
        ui.fit_sprite(portrait_box.inset(6), &animal.art, animal.health.current == 0);
        let below = card.inset_top(162);
        let Some(chosen) = helpful_supplies(session, animal).nth(self.supply) else {
            let text = match needed_kind(animal) {
                None => "Not a scratch.",
                Some(SupplyKind::Staff) => "It needs a staff. The pedlar sells them.",
                Some(_) => "It needs an orb. The pedlar sells them.",
            };
            ui.paragraph(below, TextStyle::new(CREAM), text);
            return 0;
        };
        let first = (self.supply + 1).saturating_sub(VISIBLE_SUPPLIES);
        let visible = helpful_supplies(session, animal).enumerate().skip(first).take(VISIBLE_SUPPLIES);
        for (x, (index, supply)) in (below.x..).step_by(52).zip(visible) {
            let slot = Rect::new(x, below.y, 48, 48);
            ui.border(slot, if index == self.supply { "ui.focus" } else { "ui.inset" });
            ui.sprite(slot.x + 8, slot.y + 8, &supply.card.icon);
        }
        let about = below.inset_top(60);
        ui.text(about.x, about.y, TextStyle::new(GOLD), &chosen.card.name);
        ui.text(about.right(), about.y, TextStyle::new(LIME).right(), format_args!("x{}", chosen.owned));
        ui.paragraph(about.inset_top(LINE_HEIGHT + 2), TextStyle::PLAIN, &chosen.card.blurb);
        helpful_supplies(session, animal).count()
    }
}

impl Screen for Supplies {
    fn id(&self) -> ScreenId {
        ScreenId::Supplies
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted() {
            context.sound.play(self.success_sound);
        }
        self.animals.update(&context.input, patients(&context.session).count(), &mut context.sound);
        self.animals.scroll(VISIBLE_ROWS);
        let Some(Patient { owner, place, animal }) = patients(&context.session).nth(self.animals.cursor) else {
            return Transition::Close;
        };
        let count = helpful_supplies(&context.session, animal).count();
        let delta = context.input.menu_step().0;
        self.supply = wrap_index(self.supply.min(count.saturating_sub(1)), delta, count.max(1));
        if delta != 0 && count > 1 {
            context.sound.play(Sound::MenuMove);
        }
        if context.input.confirms() && !context.session.has_pending_request() {
            let Some(supply) = helpful_supplies(&context.session, animal).nth(self.supply) else {
                context.sound.play(Sound::MenuDeny);
                return Transition::Stay;
            };
            self.success_sound = if supply.card.kind == SupplyKind::Staff { Sound::Raise } else { Sound::Mend };
            let order = TowerOrder::UseSupply { supply: supply.card.id.clone(), member: owner.into(), animal: place };
            send_order(context, order);
        }
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let session = &context.session;
        let plate = Rect::centred(6, 400, 38);
        ui.border(plate, "ui.focus");
        ui.icon_text(plate.centre_x(), plate.y + 11, "icon.heart", TextStyle::new(GOLD).centred(), "Tend the animals");
        self.draw_animals(ui, session);
        let Some(patient) = patients(session).nth(self.animals.cursor) else { return };
        let count = self.draw_card(ui, session, patient.animal);
        let use_label = if count > 0 { "Use" } else { "" };
        let choose_label = if count > 1 { "Animal and supply" } else { "Animal" };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, use_label), (Button::Up, choose_label)]);
    }
}
