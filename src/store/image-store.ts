import type { ImageAttachment } from "../protocol/attachments.ts";
import type { Statements } from "./database.ts";

const SAVE_IMAGE = "INSERT OR IGNORE INTO images SELECT ?, ? FROM conversations WHERE id = ?";
const NOTE_USE = "INSERT OR IGNORE INTO image_uses SELECT id, ? FROM conversations WHERE id = ?";

/** Each image once, by its digest. The schema's triggers delete one when no conversation or draft has it any more. */
export class ImageStore {
  constructor(private readonly statements: Statements) {}

  read(digest: string): Buffer | undefined {
    const [row] = this.statements.read<{ bytes: ArrayBuffer }>("SELECT bytes FROM images WHERE digest = ?", [digest]);
    return row && Buffer.from(row.bytes);
  }

  /** For a message. Throws a `Problem` if the image is not stored. */
  keep(conversationId: string, digest: string, bytes: Buffer): void {
    this.statements.write(SAVE_IMAGE, [digest, bytes, conversationId]);
    this.statements.write(NOTE_USE, [digest, conversationId]);
  }

  /** For an image that an agent has read already. */
  keepWhenPossible(conversationId: string, digest: string, bytes: Buffer): void {
    this.statements.writeWhenPossible(`image ${conversationId} ${digest}`, SAVE_IMAGE, [digest, bytes, conversationId]);
    this.statements.writeWhenPossible(`image use ${conversationId} ${digest}`, NOTE_USE, [digest, conversationId]);
  }

  inDraft(conversationId: string): ImageAttachment[] {
    const query = "SELECT body FROM draft_images WHERE conversation_id = ? ORDER BY rowid";
    return this.statements.read<{ body: string }>(query, [conversationId]).map(({ body }) => JSON.parse(body));
  }

  addToDraft(conversationId: string, attachment: ImageAttachment, bytes: Buffer): void {
    const { digest } = attachment.image;
    this.statements.write(SAVE_IMAGE, [digest, bytes, conversationId]);
    const statement = "INSERT OR IGNORE INTO draft_images VALUES (?, ?, ?)";
    this.statements.write(statement, [conversationId, digest, JSON.stringify(attachment)]);
  }

  removeFromDraft(conversationId: string, digest: string): void {
    const statement = "DELETE FROM draft_images WHERE conversation_id = ? AND digest = ?";
    this.statements.writeWhenPossible(`draft image ${conversationId} ${digest}`, statement, [conversationId, digest]);
  }
}
