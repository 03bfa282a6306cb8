//! What Arrow's own files unpack to. A batch is unpacked whole, so that must be known first.

use arrow_ipc::{Message, root_as_footer, root_as_message};

pub const FILE_MARK: &[u8] = b"ARROW1";

/// In bytes, as the batches declare it. What is damaged is left for the library to refuse.
pub fn unpacked_size(content: &[u8]) -> usize {
    let starts: Vec<usize> = if content.starts_with(FILE_MARK) {
        blocks(content).unwrap_or_default()
    } else {
        let next = |&start: &usize| {
            let (message, body) = message(content, start)?;
            body.checked_add(message.bodyLength().try_into().ok()?)
        };
        std::iter::successors(Some(0), next).collect()
    };
    starts.into_iter().filter_map(|start| batch_size(content, start)).fold(0, usize::saturating_add)
}

fn bytes_at<const N: usize>(content: &[u8], at: usize) -> Option<[u8; N]> {
    content.get(at..)?.first_chunk().copied()
}

/// Where a file's footer says that its batches start.
fn blocks(content: &[u8]) -> Option<Vec<usize>> {
    let end = content.len().checked_sub(4 + FILE_MARK.len())?;
    let start = end.checked_sub(u32::from_le_bytes(bytes_at(content, end)?) as usize)?;
    let footer = root_as_footer(&content[start..end]).ok()?;
    let blocks = [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten();
    Some(blocks.map(|block| block.offset() as usize).collect())
}

/// A message, and the start of its body.
fn message(content: &[u8], start: usize) -> Option<(Message<'_>, usize)> {
    let start = if bytes_at(content, start)? == [0xff; 4] { start + 4 } else { start };
    let body = start + 4 + u32::from_le_bytes(bytes_at(content, start)?) as usize;
    Some((root_as_message(content.get(start + 4..body)?).ok()?, body))
}

fn batch_size(content: &[u8], start: usize) -> Option<usize> {
    let (message, body) = message(content, start)?;
    let batch = message
        .header_as_record_batch()
        .or_else(|| message.header_as_dictionary_batch()?.data())?;
    let buffers = batch.buffers()?.iter().filter(|buffer| buffer.length() > 0).map(|buffer| {
        let start = body.saturating_add(buffer.offset() as usize);
        let declared = batch.compression().and(bytes_at(content, start)).map(i64::from_le_bytes);
        declared.unwrap_or(0).max(buffer.length())
    });
    // A column of nulls has no buffers, and is still a number for each row.
    let cells = batch.nodes()?.iter().map(|node| node.length().max(0).saturating_mul(4));
    Some(buffers.fold(0, i64::saturating_add).max(cells.fold(0, i64::saturating_add)) as usize)
}
