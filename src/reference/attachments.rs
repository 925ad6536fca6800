//! Uploads, private to their uploader but for an unguessable download URL.

use bytes::Bytes;
use serde_json::json;

use super::clock::Time;
use super::error::{Outcome, invalid, not_found, too_large};
use super::ids::{Actor, new_token};
use super::rates::Budget;
use super::state::Relay;

pub(super) const DOWNLOAD_PATH: &str = "/v1/attachment-content";
pub(super) const MAX_UPLOAD_BYTES: usize = 104_857_600;

pub(super) struct Upload {
    pub(super) bytes: Bytes,
    pub(super) content_type: String,
    pub(super) filename: Option<String>,
}

pub(super) struct Attachment {
    uploader: Actor,
    pub(super) upload: Upload,
    pub(super) url: String,
    created_at: Time,
}

impl Attachment {
    pub(super) fn has_type_prefix(&self, prefix: &str) -> bool {
        self.upload
            .content_type
            .to_ascii_lowercase()
            .starts_with(prefix)
    }

    pub(super) fn dimensions(&self) -> Option<(usize, usize)> {
        let size = imagesize::blob_size(&self.upload.bytes).ok()?;
        let is_image = self.has_type_prefix("image/") && size.width > 0 && size.height > 0;
        is_image.then_some((size.width, size.height))
    }
}

fn check_declared_size(content_length: Option<&str>) -> Outcome<usize> {
    let size = content_length
        .and_then(|text| text.parse().ok())
        .filter(|&size| size != 0);
    let size = size.ok_or(invalid("a Content-Length of at least 1 is required"))?;
    too_large("an attachment is at most 100 MB").unless(size <= MAX_UPLOAD_BYTES)?;
    Ok(size)
}

impl Relay {
    /// Decides on an upload before its body is read, and returns its declared size.
    pub(super) fn admit_upload(
        &mut self,
        uploader: Actor,
        content_length: Option<&str>,
    ) -> Outcome<usize> {
        let size = check_declared_size(content_length)?;
        self.spend(uploader, &[Budget::UploadedBytes], size as u64)?;
        Ok(size)
    }

    /// `origin` is the scheme and authority by which the uploader reached this server.
    pub(super) fn store_attachment(
        &mut self,
        uploader: Actor,
        origin: &str,
        upload: Upload,
    ) -> Outcome {
        let secret = new_token("");
        let url = format!("{origin}{DOWNLOAD_PATH}/{secret}");
        let created_at = self.clock.now(self.world_of(uploader));
        let id = self.attachments.add(Attachment {
            uploader,
            upload,
            url,
            created_at,
        });
        self.downloads.insert(secret, id);
        self.get_attachment(uploader, &id.to_string())
    }

    pub(super) fn own_attachment(&self, uploader: Actor, id: &str) -> Option<&Attachment> {
        let attachment = &self.attachments[self.attachments.find(id)?];
        (attachment.uploader == uploader).then_some(attachment)
    }

    pub(super) fn get_attachment(&self, uploader: Actor, id: &str) -> Outcome {
        let attachment = self
            .own_attachment(uploader, id)
            .ok_or(not_found("attachment not found"))?;
        Ok(json!({ "attachment": {
            "id": id,
            "state": "available",
            "url": attachment.url,
            "content_type": attachment.upload.content_type,
            "size_bytes": attachment.upload.bytes.len(),
            "created_at": attachment.created_at,
        }}))
    }

    pub(super) fn download(&self, secret: &str) -> Outcome<&Upload> {
        let &id = self
            .downloads
            .get(secret)
            .ok_or(not_found("attachment not found"))?;
        Ok(&self.attachments[id].upload)
    }
}
