//! The five interactive components, which travel in data parts.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{Outcome, invalid};
use super::input::{
    check_distinct, check_length, check_public_url, check_range, is_alphanumeric_or, parse,
};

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
    check_max_length("prompt", &prompt, 1024)?;
    let mut component: Component = parse(data)?;
    let mut heading = prompt;
    if let Component::Card { title, media, .. } = &mut component {
        if let Some(media) = media {
            check_media(media)?;
        }
        heading = Some(title.clone());
    }
    let choices = component.into_choices()?;
    for choice in &choices {
        choice.check()?;
    }
    check_distinct("option ids", choices.iter().map(|choice| &choice.id))?;
    let primaries = choices
        .iter()
        .filter(|choice| choice.style == Some(Style::Primary));
    check_range("the number of primary options", primaries.count(), 0..=1)?;

    if fallback.is_none() {
        data["fallback"] = json!(default_fallback(heading, &choices));
    }
    Ok(())
}

/// The heading, and under it a numbered line for each option that can be chosen.
fn default_fallback(heading: Option<String>, choices: &[Choice]) -> String {
    let mut lines = Vec::new();
    if let Some(heading) = heading {
        lines.push(heading);
    }
    let enabled = choices.iter().filter(|choice| !choice.disabled);
    for (index, choice) in enabled.enumerate() {
        lines.push(format!("{}. {}", index + 1, choice.label));
    }
    lines.join("\n")
}

impl Component {
    /// Checks the rules that only this kind of component has, and returns its options.
    fn into_choices(self) -> Outcome<Vec<Choice>> {
        match self {
            Self::Buttons { options } => {
                check_range("the number of options", options.len(), 1..=5)?;
                refuse_descriptions(options)
            }
            Self::Select {
                button_label,
                sections,
            } => {
                check_length("button_label", &button_label, 1..=20)?;
                check_range("the number of sections", sections.len(), 1..=5)?;
                let mut options = Vec::new();
                for section in sections {
                    check_max_length("a section title", &section.title, 24)?;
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
                check_max_length("subtitle", &subtitle, 60)?;
                check_max_length("caption", &caption, 60)?;
                check_max_length("trailing_caption", &trailing_caption, 60)?;
                if let Some(url) = &url {
                    check_public_url(url)?;
                }
                check_range("the number of options", options.len(), 0..=2)?;
                Ok(options)
            }
            Self::Confirm { confirm, deny } => refuse_descriptions(vec![confirm, deny]),
            Self::AgentPermissionRequest {
                request_id,
                options,
            } => {
                invalid("request_id must not be empty").unless(!request_id.is_empty())?;
                invalid("options must not be empty").unless(!options.is_empty())?;
                for option in &options {
                    invalid("a permission option has an origin and no url")
                        .unless(option.origin.is_some() && option.url.is_none())?;
                }
                refuse_descriptions(options)
            }
        }
    }
}

impl Choice {
    fn check(&self) -> Outcome<()> {
        check_length("an option id", &self.id, 1..=200)?;
        invalid("an option id holds only letters, digits and _.:-")
            .unless(is_alphanumeric_or(&self.id, "_.:-"))?;
        check_length("an option label", &self.label, 1..=24)?;
        check_max_length("an option description", &self.description, 72)?;
        self.url.as_deref().map_or(Ok(()), check_public_url)
    }
}

fn refuse_descriptions(options: Vec<Choice>) -> Outcome<Vec<Choice>> {
    invalid("only select and card options take a description")
        .unless(options.iter().all(|option| option.description.is_none()))?;
    Ok(options)
}

fn check_max_length(field: &str, text: &Option<String>, max: usize) -> Outcome<()> {
    check_length(field, text.as_deref().unwrap_or_default(), 0..=max)
}
