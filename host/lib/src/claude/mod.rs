//! Claude as a writer of strategies. Whatever it says is only ever compiled as strategy source.

mod error;
mod http;
pub(crate) mod prompt;
mod reply;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{env, fmt};

use serde_json::json;

pub use error::ClaudeError;

use crate::error::input;
use crate::{Progress, Run, Spent, Strategy};
use http::Client;

/// How often Claude is asked to repair a reply that does not compile.
const REPAIRS: usize = 2;
/// The limit on a reply, which includes its thinking.
const MAX_TOKENS: u32 = 16_000;

/// How to reach Claude. Start from `default()`, which reads the environment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClaudeOptions {
    /// By default `ANTHROPIC_MODEL`, or else `claude-sonnet-5-6`.
    pub model: String,
    /// By default `ANTHROPIC_BASE_URL`, or else Anthropic's own. Plain HTTP is only for loopback.
    pub base_url: String,
    /// The longest wait for one reply: ten minutes by default.
    pub timeout: Duration,
    /// Keep a clone to cancel [`Claude::idea`] and [`Claude::refine`].
    pub progress: Progress,
}

impl Default for ClaudeOptions {
    fn default() -> Self {
        Self {
            model: variable("ANTHROPIC_MODEL").unwrap_or("claude-sonnet-5-6".into()),
            base_url: variable("ANTHROPIC_BASE_URL").unwrap_or("https://api.anthropic.com".into()),
            timeout: Duration::from_secs(600),
            progress: Progress::default(),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}

/// A client of Anthropic's Messages API that writes strategies.
///
/// ```no_run
/// use warpsweep::{Claude, ClaudeOptions};
///
/// let claude = Claude::from_env(&ClaudeOptions::default())?;
/// let strategy = claude.idea("buy sharp dips in an uptrend")?;
/// println!("{}\n{:?}", strategy.source(), claude.spent());
/// # Ok::<(), warpsweep::Error>(())
/// ```
pub struct Claude {
    client: Client,
    model: String,
    progress: Progress,
    spent: Mutex<Spent>,
}

/// A request for strategies, and the further turns that repair them.
pub(crate) struct Conversation<'a> {
    pub wanted: usize,
    /// The most requests that it may make.
    pub calls: u64,
    /// A further check of a strategy that compiles.
    pub check: &'a dyn Fn(&Strategy) -> crate::Result<()>,
    pub progress: Progress,
    pub spent: Spent,
}

impl Conversation<'_> {
    fn has_calls(&self) -> bool {
        self.spent.calls < self.calls
    }
}

impl Spent {
    pub(crate) fn add(&mut self, more: Self) {
        self.calls += more.calls;
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}

impl Claude {
    /// With the key in `ANTHROPIC_API_KEY`. Nothing is sent yet.
    pub fn from_env(options: &ClaudeOptions) -> Result<Self, ClaudeError> {
        Self::new(&variable("ANTHROPIC_API_KEY").ok_or(ClaudeError::NoKey)?, options)
    }

    /// With this key.
    pub fn new(key: &str, options: &ClaudeOptions) -> Result<Self, ClaudeError> {
        let (client, model) = (Client::new(key, options)?, options.model.clone());
        Ok(Self { client, model, progress: options.progress.clone(), spent: Mutex::default() })
    }

    /// The calls and tokens so far, those of failed requests too.
    pub fn spent(&self) -> Spent {
        *self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a strategy from a description.
    pub fn idea(&self, description: &str) -> Result<Strategy, ClaudeError> {
        self.one(description, prompt::idea(description))
    }

    /// Revises a strategy. Claude is sent its source, and the row, the metrics and the number of
    /// bars of `run`, which [`run_before_holdout`](crate::Market::run_before_holdout) can give.
    pub fn refine(&self, old: &Strategy, run: &Run, wish: &str) -> Result<Strategy, ClaudeError> {
        self.one(wish, prompt::refine(old, run, wish))
    }

    fn one(&self, words: &str, request: String) -> Result<Strategy, ClaudeError> {
        if words.trim().is_empty() {
            return Err(ClaudeError::Input("expected a few words for Claude, found none".into()));
        }
        let check = |strategy: &Strategy| {
            let rules = strategy.program().rules();
            rules.enter_long.or(rules.enter_short).ok_or_else(|| input!("it has no entry rule"))?;
            Ok(strategy.space()?.row().map(drop)?)
        };
        let (progress, spent) = (self.progress.clone(), Spent::default());
        let mut conversation =
            Conversation { wanted: 1, calls: u64::MAX, check: &check, progress, spent };
        let (mut strategies, fault) = self.draft(request, &mut conversation);
        strategies.pop().ok_or_else(|| fault.expect("a draft ends with a strategy or a fault"))
    }

    /// The strategies that compiled, and the error that ended the conversation, if any.
    pub(crate) fn draft(
        &self,
        request: String,
        conversation: &mut Conversation,
    ) -> (Vec<Strategy>, Option<ClaudeError>) {
        let mut strategies = Vec::new();
        let fault = self.converse(request, conversation, &mut strategies).err();
        self.spent.lock().unwrap_or_else(PoisonError::into_inner).add(conversation.spent);
        (strategies, fault)
    }

    fn converse(
        &self,
        request: String,
        conversation: &mut Conversation,
        strategies: &mut Vec<Strategy>,
    ) -> Result<(), ClaudeError> {
        let (system, mut repairs) = (prompt::system(), 0);
        let mut messages = vec![json!({"role": "user", "content": request})];
        loop {
            let body = json!({
                "model": self.model,
                "max_tokens": MAX_TOKENS,
                "system": system,
                "messages": messages,
            });
            let answer = self.client.post(&body.to_string(), conversation)?;
            let text =
                reply::text(&answer, &mut conversation.spent, |text| self.client.clean(text))?;
            let mut errors = Vec::new();
            // A first attempt or a quotation comes before the answer, so the last blocks count.
            for (number, source) in reply::sources(&text).iter().enumerate().rev() {
                let compiled = Strategy::named(&format!("block {}", number + 1), source);
                match compiled.and_then(|new| (conversation.check)(&new).map(|()| new)) {
                    Ok(strategy) => strategies.push(strategy),
                    Err(why) => errors.insert(0, why.to_string()),
                }
                if strategies.len() + errors.len() >= conversation.wanted {
                    break;
                }
            }
            if errors.is_empty() {
                return Ok(());
            }
            let errors = errors.join("\n\n");
            if repairs == REPAIRS || !conversation.has_calls() {
                return Err(ClaudeError::DoesNotCompile(errors));
            }
            repairs += 1;
            messages.push(json!({"role": "assistant", "content": text}));
            messages.push(json!({"role": "user", "content": prompt::repair(&errors)}));
        }
    }
}

impl fmt::Debug for Claude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Claude").field("model", &self.model).finish_non_exhaustive()
    }
}
