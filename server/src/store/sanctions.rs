//! What a server's owner does to an account, which is named by any of its characters.

use protocol::{CharacterId, PublicKey};
use rusqlite::params;

use super::tx::{Result, Tx, refuse};

/// How a device's account stands with the owner.
#[derive(Default)]
pub struct Standing {
    /// The reason, which may be empty.
    pub banned: Option<String>,
    pub muted_seconds: u32,
}

pub enum Sanction {
    /// Nothing is stored.
    Kick,
    /// For so many seconds; none lifts it.
    Mute(u32),
    Ban(String),
    Unban,
    /// To this hash. Every device is logged out.
    ResetPassword(String),
}

pub fn standing(tx: &Tx, device: PublicKey) -> Result<Standing> {
    let sql = "SELECT banned_for, max(muted_until - ?, 0) FROM accounts JOIN logins ON account_id = accounts.id WHERE device_key = ?";
    let read = |row: &rusqlite::Row| Ok(Standing { banned: row.get(0)?, muted_seconds: row.get(1)? });
    Ok(tx.rows(sql, params![tx.now, device.0], read)?.pop().unwrap_or_default())
}

/// Returns the account's characters.
pub fn impose(tx: &Tx, name: &str, sanction: &Sanction) -> Result<Vec<CharacterId>> {
    let sql = "SELECT account_id FROM characters WHERE name = ?";
    let Some(account) = tx.rows(sql, [name], |row| row.get::<_, i64>(0))?.pop() else {
        return refuse(format!("no character is called {name:?}"));
    };
    let set = |column: &str, value: &dyn rusqlite::ToSql| {
        tx.run(&format!("UPDATE accounts SET {column} = ? WHERE id = ?"), params![value, account]).map(drop)
    };
    match sanction {
        Sanction::Kick => {}
        Sanction::Mute(seconds) => set("muted_until", &(tx.now + i64::from(*seconds)))?,
        Sanction::Ban(reason) => set("banned_for", reason)?,
        Sanction::Unban => set("banned_for", &rusqlite::types::Null)?,
        Sanction::ResetPassword(hash) => {
            set("password", hash)?;
            tx.run("DELETE FROM logins WHERE account_id = ?", [account])?;
        }
    }
    super::accounts::characters(tx, super::accounts::AccountId(account))
}

/// A name and the reason, for each character of a banned account.
pub fn bans(tx: &Tx) -> Result<Vec<(String, String)>> {
    let sql = "SELECT name, banned_for FROM accounts JOIN characters ON account_id = accounts.id
               WHERE banned_for IS NOT NULL ORDER BY name";
    tx.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
}
