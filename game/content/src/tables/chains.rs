//! The schema of `chains.toml`, and amounts of each chain's coin. In code an amount is a whole number of the smallest
//! unit; people see decimal numbers.

use serde::Deserialize;

use crate::spec::FileSpec;

pub(crate) const CHAINS: FileSpec = FileSpec::new("content/chains.toml", &["chain/name|decimals|family|uri_scheme"]);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chains {
    /// The id of the default chain.
    #[serde(rename = "usual")]
    pub default: String,
    pub chain: Vec<Chain>,
}

impl Chains {
    /// Returns the chain with this id, or the default chain if there is none.
    pub fn get(&self, id: &str) -> &Chain {
        self.find(id).or_else(|| self.find(&self.default)).expect("the usual chain is in the table")
    }

    pub fn find(&self, id: &str) -> Option<&Chain> {
        self.chain.iter().find(|chain| chain.id == id)
    }

    /// Finds a chain by an id that a person has typed, in either case.
    pub fn find_as_typed(&self, id: &str) -> Option<&Chain> {
        self.chain.iter().find(|chain| chain.id.eq_ignore_ascii_case(id.trim()))
    }

    /// Lists the ids, for an error message.
    pub fn ids(&self) -> String {
        self.chain.iter().map(|chain| chain.id.as_str()).collect::<Vec<_>>().join(", ")
    }
}

/// A blockchain's profile. It is a preset for a random deadline, with the chain's mean block time and a dungeon size to
/// suit, and it tells the server how to follow the chain and to price a payment in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chain {
    pub id: String,
    /// The pace's own name, which players see beside the id.
    #[serde(default)]
    pub name: String,
    pub mean_seconds: u16,
    /// The number of decimal places in the blockchain's currency.
    pub decimals: u8,
    /// The blockchain's protocol family, which decides the API of its daemon and its wallet.
    pub family: String,
    /// The scheme of the blockchain's payment URIs, such as "bitcoin".
    pub uri_scheme: String,
    /// The number of dungeon levels, which replaces the ruleset's.
    pub levels: u8,
    /// The map's size in rooms, as columns and rows.
    pub rooms: [u8; 2],
}

impl Chain {
    pub const MONERO_FAMILY: &str = "monero";
    pub const BITCOIN_FAMILY: &str = "utxo";
    pub const GRIN_FAMILY: &str = "mimblewimble";

    /// Converts a decimal number of coins, such as "0.01", to the smallest unit. Returns `None` if it is not such a
    /// number, is finer than that unit, or is too large.
    pub fn parse_amount(&self, text: &str) -> Option<u128> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let is_number = whole.bytes().chain(fraction.bytes()).all(|digit| digit.is_ascii_digit());
        let (fraction, width) = (fraction.trim_end_matches('0'), usize::from(self.decimals));
        if !is_number || matches!(text, "" | ".") || fraction.len() > width {
            return None;
        }
        format!("0{whole}{fraction:0<width$}").parse().ok()
    }

    /// Formats an amount of the smallest unit as a decimal number of coins, with no trailing zeros.
    pub fn format_amount(&self, amount: u128) -> String {
        let digits = format!("{amount:0width$}", width = usize::from(self.decimals) + 1);
        let (whole, fraction) = digits.split_at(digits.len() - usize::from(self.decimals));
        match fraction.trim_end_matches('0') {
            "" => whole.into(),
            fraction => format!("{whole}.{fraction}"),
        }
    }

    /// Returns the URI with which a wallet pays `amount` to `address`.
    pub fn payment_uri(&self, address: &str, amount: u128) -> String {
        let key = if self.family == Self::MONERO_FAMILY { "tx_amount" } else { "amount" };
        format!("{}:{address}?{key}={}", self.uri_scheme, self.format_amount(amount))
    }
}

#[cfg(test)]
mod tests {
    use crate::Content;

    #[test]
    fn amounts_convert_exactly_in_each_chains_decimals() {
        let chains = Content::embedded().unwrap().chains;
        for (chain, text, amount, uri) in [
            ("XMR", "0.01", 10_000_000_000, "monero:A?tx_amount=0.01"),
            ("WOW", "250", 25_000_000_000_000, "wownero:A?tx_amount=250"),
            ("BTC", ".00000001", 1, "bitcoin:A?amount=0.00000001"),
            ("LTC", "1.100000000000", 110_000_000, "litecoin:A?amount=1.1"),
            ("XMR", "20000000.000000000001", 20_000_000_000_000_000_001, "monero:A?tx_amount=20000000.000000000001"),
        ] {
            assert_eq!(chains.get(chain).parse_amount(text), Some(amount));
            assert_eq!(chains.get(chain).payment_uri("A", amount), uri);
        }
        for text in ["", ".", "0.000000001", "-1", "+1", "1e3", "0,01", "1.2.3", " 1", &"9".repeat(40)] {
            assert_eq!(chains.get("BTC").parse_amount(text), None, "{text}");
        }
    }
}
