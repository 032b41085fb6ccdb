//! The cosmetic catalogue: its schema and its checks. No rule of play reads it, so it is not in the content's digest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use protocol::CosmeticKind;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::source::{ContentError, line_at};
use crate::tables::{Campaign, Chains, Class};

const EMBEDDED: &str = include_str!("../../../assets/catalogue.toml");
const MAX_PACKAGE_CREDITS: u32 = 1_000_000;
/// The limits keep the Tailor's list short, and each text within its place on the screen.
const MAX_ENTRIES: usize = 500;
const MAX_ID_BYTES: usize = 32;
const MAX_NAME_CHARS: usize = 18;
const MAX_TEXT_CHARS: usize = 70;
const STYLES: [&str; 4] = ["tiled", "ascii", "iso", "3d"];

/// An account's tier, which only an admin sets.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[repr(u8)]
pub enum Tier {
    #[default]
    None = 0,
    Supporter = 1,
    Premium = 2,
    Operator = 3,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CosmeticDef {
    pub id: String,
    pub kind: CosmeticKind,
    pub name: String,
    #[serde(default)]
    pub text: String,
    /// The art name, or the id of the style or pack.
    #[serde(default)]
    pub art: String,
    /// The id of the only class that can wear it.
    pub class: Option<String>,
    #[serde(default)]
    pub free: bool,
    /// The credits at which it unlocks.
    pub credits: Option<u32>,
    /// The lowest tier that has it.
    pub tier: Option<Tier>,
    /// The ids of the trophy and of the quest that each grant it.
    pub trophy: Option<String>,
    pub quest: Option<String>,
}

/// Credits that a payment buys.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub id: String,
    pub credits: u32,
    #[serde(default)]
    pub bonus: u32,
    /// The price by the id of each chain, as a decimal number of coins.
    pub price: BTreeMap<String, String>,
}

/// The credits that play earns.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Earnings {
    /// For an account's first kill of each boss.
    pub boss: u16,
    /// For an account's first clear of each tenth floor of the Tower.
    pub ten_floors: u16,
    /// For an account's first win of each trophy, by the index of its medal.
    pub trophy: Vec<u16>,
    /// For each bounty that is paid.
    pub bounty: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    pub cosmetics: Vec<CosmeticDef>,
    pub earnings: Earnings,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CatalogueFile {
    cosmetic: Option<Vec<Spanned<CosmeticDef>>>,
    earn: Option<Earnings>,
    #[serde(default)]
    package: Vec<Spanned<Package>>,
}

/// The tables whose ids a catalogue names.
#[derive(Clone, Copy)]
pub(crate) struct Referenced<'a> {
    pub classes: &'a BTreeMap<String, Arc<Class>>,
    pub campaign: &'a Campaign,
    pub chains: &'a Chains,
}

impl Catalogue {
    /// Returns the text of the built-in catalogue.
    pub fn embedded_text() -> &'static str {
        EMBEDDED
    }

    /// Returns the built-in catalogue. It is not checked against the content, since an entry whose class, trophy or
    /// quest a content folder has removed is only out of reach.
    pub(crate) fn embedded() -> Result<Self, ContentError> {
        Self::default().replaced_by("catalogue.toml", EMBEDDED.as_bytes(), None)
    }

    pub fn find(&self, id: &str) -> Option<&CosmeticDef> {
        self.cosmetics.iter().find(|cosmetic| cosmetic.id == id)
    }

    /// Parses a catalogue file. If it has no cosmetics or no earnings, this catalogue's are kept.
    pub(crate) fn replaced_by(
        self,
        file: &str,
        bytes: &[u8],
        content: Option<Referenced>,
    ) -> Result<Self, ContentError> {
        let error = |at: usize, cause: &str| ContentError {
            file: file.into(),
            line: Some(line_at(bytes, at)),
            cause: cause.into(),
        };
        let text = str::from_utf8(bytes).map_err(|it| error(it.valid_up_to(), "the file must be saved as UTF-8"))?;
        let CatalogueFile { cosmetic, earn, package } =
            toml::from_str(text).map_err(|it| error(it.span().unwrap_or_default().start, it.message()))?;
        if cosmetic.is_none() && earn.is_none() && package.is_empty() {
            return Err(error(0, "the file has no [[cosmetic]], [earn] or [[package]]"));
        }
        let (mut ids, mut views, mut package_ids) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for entry in cosmetic.iter().flatten() {
            let (def, at) = (entry.get_ref(), entry.span().start);
            check_id(&def.id, &mut ids)
                .and_then(|()| check_cosmetic(def, content))
                .and_then(|()| {
                    let is_new = def.kind.is_worn() || views.insert((def.kind == CosmeticKind::Pack, &def.art));
                    require(is_new, || format!("the style or pack \"{}\" is listed twice", def.art))
                })
                .map_err(|cause| error(at, &cause))?;
        }
        for entry in &package {
            let (def, at) = (entry.get_ref(), entry.span().start);
            check_id(&def.id, &mut package_ids)
                .and_then(|()| check_package(def, content))
                .map_err(|cause| error(at, &cause))?;
        }
        Ok(Self {
            cosmetics: cosmetic
                .map_or(self.cosmetics, |entries| entries.into_iter().map(Spanned::into_inner).collect()),
            earnings: earn.unwrap_or(self.earnings),
            packages: package.into_iter().map(Spanned::into_inner).collect(),
        })
    }
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause()) }
}

fn check_id<'a>(id: &'a str, earlier: &mut BTreeSet<&'a str>) -> Result<(), String> {
    require((1..=MAX_ID_BYTES).contains(&id.len()), || format!("an id has from 1 to {MAX_ID_BYTES} letters"))?;
    require(earlier.insert(id), || format!("the id \"{id}\" is used twice"))?;
    require(earlier.len() <= MAX_ENTRIES, || format!("a catalogue has at most {MAX_ENTRIES} entries of one table"))
}

fn check_cosmetic(def: &CosmeticDef, content: Option<Referenced>) -> Result<(), String> {
    let CosmeticDef { id, kind, name, text, art, .. } = def;
    let require = |holds: bool, cause: &str| require(holds, || format!("in \"{id}\", {cause}"));
    require(
        (1..=MAX_NAME_CHARS).contains(&name.chars().count()),
        &format!("name has from 1 to {MAX_NAME_CHARS} characters"),
    )?;
    require(text.chars().count() <= MAX_TEXT_CHARS, &format!("text has at most {MAX_TEXT_CHARS} characters"))?;
    require(art.len() <= MAX_ID_BYTES, &format!("art has at most {MAX_ID_BYTES} letters"))?;
    require(*kind == CosmeticKind::Title || !art.is_empty(), "art is missing")?;
    require(def.class.is_none() || kind.is_worn(), "a style or pack has no class")?;
    require(def.tier != Some(Tier::None), "tier is supporter, premium or operator")?;
    if *kind == CosmeticKind::Style {
        require(STYLES.contains(&art.as_str()), &format!("art is one of {}", STYLES.join(", ")))?;
        require(art != STYLES[0] || def.free, "the tiled style must be free")?;
    }
    let Some(Referenced { classes, campaign, .. }) = content else { return Ok(()) };
    let exists = |key: &str, id: &Option<String>, is_known: &dyn Fn(&str) -> bool| match id {
        Some(id) => require(is_known(id), &format!("there is no {key} \"{id}\"")),
        None => Ok(()),
    };
    exists("class", &def.class, &|id| classes.contains_key(id))?;
    exists("trophy", &def.trophy, &|id| campaign.rewards.trophies.iter().any(|trophy| trophy.id == id))?;
    exists("quest", &def.quest, &|id| campaign.quest(id).is_some())
}

fn check_package(Package { id, credits, bonus, price }: &Package, content: Option<Referenced>) -> Result<(), String> {
    let require = |holds: bool, cause: &str| require(holds, || format!("in \"{id}\", {cause}"));
    require(*credits > 0, "credits is at least 1")?;
    let total = credits.saturating_add(*bonus);
    require(total <= MAX_PACKAGE_CREDITS, &format!("credits and bonus add up to at most {MAX_PACKAGE_CREDITS}"))?;
    let format = "price gives each currency a number above zero, such as { XMR = \"0.01\" }";
    require(!price.is_empty(), format)?;
    let Some(Referenced { chains, .. }) = content else { return Ok(()) };
    for (currency, text) in price {
        let Some(chain) = chains.find(currency) else {
            return require(false, &format!("there is no chain \"{currency}\"; choose from {}", chains.ids()));
        };
        let is_positive = chain.parse_amount(text).is_some_and(|amount| amount > 0);
        require(is_positive, &format!("{format}; {currency} has up to {} decimals", chain.decimals))?;
    }
    Ok(())
}
