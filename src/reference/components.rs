//! The five interactive components, which travel in data parts.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{Outcome, invalid};
use super::input::{check_distinct, check_length, check_public_url, check_range, parse};

const KINDS: [&str; 5] = [
    "buttons",
    "select",
    "card",
    "confirm",
    "agent_permission_request",
];

#[derive(Deserialize)]
struct Common {
    prompt: Option<String>,
    fallback: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Component {
    Buttons {
        options: Vec<Choice>,
    },
    Select {
        button_label: String,
        sections: Vec<Section>,
    },
    Card {
        title: String,
        subtitle: Option<String>,
        caption: Option<String>,
        trailing_caption: Option<String>,
        media: Option<CardMedia>,
        url: Option<String>,
        #[serde(default)]
        options: Vec<Choice>,
    },
    Confirm {
        confirm: Choice,
        deny: Choice,
    },
    AgentPermissionRequest {
        request_id: String,
        options: Vec<Choice>,
    },
}

#[derive(Deserialize)]
struct Section {
    title: Option<String>,
    options: Vec<Choice>,
}

#[derive(Deserialize)]
pub(super) struct CardMedia {
    pub(super) url: Option<String>,
    pub(super) attachment_id: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    id: String,
    label: String,
    description: Option<String>,
    style: Option<Style>,
    url: Option<String>,
    #[serde(default)]
    disabled: bool,
    origin: Option<Map<String, Value>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Style {
    Default,
    Primary,
    Danger,
}

pub(super) fn is_component(data: &Value) -> bool {
    KINDS.iter().any(|&kind| data["kind"] == kind)
}

/// Checks a component and gives it a fallback if it has none. Other data passes unchanged.
pub(super) fn complete_component(
    data: &mut Value,
    check_media: impl Fn(&mut CardMedia) -> Outcome<()>,
) -> Outcome<()> {
    if !is_component(data) {
        return Ok(());
    }
    let Common { prompt, fallback } = parse(data)?;
    check_optional("prompt", &prompt, 1024)?;
    let mut component: Component = parse(data)?;
    let mut heading = prompt;
    if let Component::Card { title, media, .. } = &mut component {
        media.as_mut().map(check_media).transpose()?;
        heading = Some(title.clone());
    }
    let choices = component.into_choices()?;
    choices.iter().try_for_each(Choice::check)?;
    check_distinct("option ids", choices.iter().map(|choice| &choice.id))?;
    let primaries = choices
        .iter()
        .filter(|choice| choice.style == Some(Style::Primary));
    check_range("the number of primary options", primaries.count(), 0..=1)?;

    if fallback.is_none() {
        let enabled = choices.iter().filter(|choice| !choice.disabled);
        let numbered = (1..)
            .zip(enabled)
            .map(|(n, choice)| format!("{n}. {}", choice.label));
        data["fallback"] = json!(Vec::from_iter(heading.into_iter().chain(numbered)).join("\n"));
    }
    Ok(())
}

impl Component {
    /// Applies the rules of this kind alone.
    fn into_choices(self) -> Outcome<Vec<Choice>> {
        match self {
            Self::Buttons { options } => {
                check_range("the number of options", options.len(), 1..=5)?;
                undescribed(options)
            }
            Self::Select {
                button_label,
                sections,
            } => {
                check_length("button_label", &button_label, 1..=20)?;
                check_range("the number of sections", sections.len(), 1..=5)?;
                let mut options = Vec::new();
                for section in sections {
                    check_optional("a section title", &section.title, 24)?;
                    invalid("a section needs an option").unless(!section.options.is_empty())?;
                    options.extend(section.options);
                }
                check_range("the number of options", options.len(), 1..=12)?;
                Ok(options)
            }
            Self::Card {
                title,
                subtitle,
                caption,
                trailing_caption,
                url,
                options,
                ..
            } => {
                check_length("title", &title, 1..=60)?;
                check_optional("subtitle", &subtitle, 60)?;
                check_optional("caption", &caption, 60)?;
                check_optional("trailing_caption", &trailing_caption, 60)?;
                url.as_deref().map(check_public_url).transpose()?;
                check_range("the number of options", options.len(), 0..=2)?;
                Ok(options)
            }
            Self::Confirm { confirm, deny } => undescribed(vec![confirm, deny]),
            Self::AgentPermissionRequest {
                request_id,
                options,
            } => {
                invalid("request_id must not be empty").unless(!request_id.is_empty())?;
                invalid("options must not be empty").unless(!options.is_empty())?;
                invalid("a permission option has an origin and no url").unless(
                    options
                        .iter()
                        .all(|it| it.origin.is_some() && it.url.is_none()),
                )?;
                undescribed(options)
            }
        }
    }
}

impl Choice {
    fn check(&self) -> Outcome<()> {
        check_length("an option id", &self.id, 1..=200)?;
        invalid("an option id holds only letters, digits and _.:-").unless(
            self.id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c)),
        )?;
        check_length("an option label", &self.label, 1..=24)?;
        check_optional("an option description", &self.description, 72)?;
        self.url.as_deref().map_or(Ok(()), check_public_url)
    }
}

fn undescribed(options: Vec<Choice>) -> Outcome<Vec<Choice>> {
    invalid("only select and card options take a description")
        .unless(options.iter().all(|option| option.description.is_none()))?;
    Ok(options)
}

fn check_optional(field: &str, text: &Option<String>, max: usize) -> Outcome<()> {
    check_length(field, text.as_deref().unwrap_or_default(), 0..=max)
}
