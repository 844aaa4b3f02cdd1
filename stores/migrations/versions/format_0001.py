"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

# Sorted byte by byte, as in SQLite: the greater id settles a fork.
TEXT = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "batch",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("file", TEXT, nullable=False),
        sa.Column("sha256", TEXT, nullable=False),
        sa.Column("settings", TEXT, nullable=False),
        sa.Column("counts", TEXT, nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.CheckConstraint("kind = 'items' OR kind = 'labels'", name=op.f("ck_batch_kind")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_batch")),
        sa.UniqueConstraint("id", name=op.f("uq_batch_id")),
    )
    op.create_table(
        "claim",
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", "item", name=op.f("pk_claim")),
    )
    op.create_table(
        "document",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_document")),
        sa.UniqueConstraint("name", "edition", name=op.f("uq_document_name_edition")),
    )
    op.create_table(
        "judge",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_judge")),
        sa.UniqueConstraint("name", name=op.f("uq_judge_name")),
    )
    op.create_table(
        "question",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_question")),
        sa.UniqueConstraint("id", name=op.f("uq_question_id")),
    )
    op.create_table(
        "rater",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_rater")),
        sa.UniqueConstraint("name", name=op.f("uq_rater_name")),
    )
    op.create_table(
        "round",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("selection", TEXT, nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=True),
        sa.Column("details", TEXT, nullable=False),
        sa.Column("created_at", TEXT, nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.CheckConstraint(
            "origin = 'dealt' OR origin = 'free' OR origin = 'imported' OR origin = 'audit'",
            name=op.f("ck_round_origin"),
        ),
        sa.CheckConstraint("selection = 'random' OR selection = 'targeted'", name=op.f("ck_round_selection")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_round")),
        sa.UniqueConstraint("id", name=op.f("uq_round_id")),
        sa.UniqueConstraint("name", name=op.f("uq_round_name")),
    )
    op.create_table(
        "study",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("notice", TEXT, nullable=False),
        sa.Column("created_at", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_study")),
    )
    op.create_table(
        "study_event",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("supersedes", TEXT, nullable=True),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("details", TEXT, nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["supersedes"], ["study_event.id"], name=op.f("fk_study_event_supersedes")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_study_event")),
        sa.UniqueConstraint("id", name=op.f("uq_study_event_id")),
    )
    op.create_index(op.f("ix_study_event_subject"), "study_event", ["subject"], unique=False)
    op.create_table(
        "block",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("judge", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("filter", TEXT, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("versions", TEXT, nullable=False),
        sa.Column("batches", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["judge"], ["judge.pk"], name=op.f("fk_block_judge")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_block_question")),
        sa.ForeignKeyConstraint(["round"], ["round.pk"], name=op.f("fk_block_round")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_block")),
        sa.UniqueConstraint("id", name=op.f("uq_block_id")),
        sa.UniqueConstraint("round", name=op.f("uq_block_round")),
    )
    op.create_table(
        "item",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("batch", sa.Integer(), nullable=False),
        sa.Column("digest", TEXT, nullable=True),
        sa.Column("shuffle", sa.BigInteger(), nullable=False),
        sa.Column("group", TEXT, nullable=True),
        sa.Column("system", TEXT, nullable=True),
        sa.Column("second_system", TEXT, nullable=True),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["batch"], ["batch.pk"], name=op.f("fk_item_batch")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_item")),
        sa.UniqueConstraint("id", name=op.f("uq_item_id")),
    )
    op.create_index(
        op.f("ix_item_shuffle"),
        "item",
        ["shuffle"],
        unique=False,
        sqlite_where=sa.text("withdrawn = 0"),
        postgresql_where=sa.text("NOT withdrawn"),
    )
    op.create_table(
        "job",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("batch", sa.Integer(), nullable=True),
        sa.Column("committed", sa.Boolean(), nullable=False),
        sa.Column("keys", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["batch"], ["batch.pk"], name=op.f("fk_job_batch")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_job")),
    )
    op.create_table(
        "link",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("made_at", TEXT, nullable=False),
        sa.Column("revoked_at", TEXT, nullable=True),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_link_rater")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_link")),
        sa.UniqueConstraint("digest", name=op.f("uq_link_digest")),
    )
    op.create_table(
        "question_version",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("hash", TEXT, nullable=False),
        sa.Column("meaning", TEXT, nullable=False),
        sa.Column("parent", sa.Integer(), nullable=True),
        sa.Column("effect", TEXT, nullable=False),
        sa.Column("codebook_version", sa.Integer(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.CheckConstraint(
            "effect = 'first' OR effect = 'clarification' OR effect = 'change' OR effect = 'undecided'",
            name=op.f("ck_question_version_effect"),
        ),
        sa.ForeignKeyConstraint(["parent"], ["question_version.pk"], name=op.f("fk_question_version_parent")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_question_version_question")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_question_version")),
        sa.UniqueConstraint("question", "hash", name=op.f("uq_question_version_question_hash")),
    )
    op.create_table(
        "respelling",
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("codebook_version", sa.Integer(), nullable=False),
        sa.Column("old", TEXT, nullable=False),
        sa.Column("new", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_respelling_question")),
        sa.PrimaryKeyConstraint("question", "codebook_version", "old", name=op.f("pk_respelling")),
    )
    op.create_table(
        "assignment",
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("purpose", TEXT, nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.CheckConstraint(
            "purpose = 'label' OR purpose = 'repeat' OR purpose = 'check'", name=op.f("ck_assignment_purpose")
        ),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_assignment_item")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_assignment_rater")),
        sa.ForeignKeyConstraint(["round"], ["round.pk"], name=op.f("fk_assignment_round")),
        sa.PrimaryKeyConstraint("rater", "round", "position", name=op.f("pk_assignment")),
        sa.UniqueConstraint(
            "item", "rater", "round", "purpose", name=op.f("uq_assignment_item_rater_round_purpose")
        ),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_assignment_rater_round_done_position"),
        "assignment",
        ["rater", "round", "done", "position"],
        unique=False,
    )
    op.create_table(
        "block_event",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("supersedes", TEXT, nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Integer(), nullable=True),
        sa.Column("tolerance", sa.Float(), nullable=False),
        sa.Column("decision", TEXT, nullable=False),
        sa.Column("checked", sa.Integer(), nullable=False),
        sa.Column("errors", sa.Integer(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.CheckConstraint(
            "decision = 'open' OR decision = 'accepted' OR decision = 'rejected'",
            name=op.f("ck_block_event_decision"),
        ),
        sa.ForeignKeyConstraint(["block"], ["block.pk"], name=op.f("fk_block_event_block")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_block_event_rater")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_block_event")),
        sa.UniqueConstraint("block", "depth", name=op.f("uq_block_event_block_depth")),
        sa.UniqueConstraint("id", name=op.f("uq_block_event_id")),
    )
    op.create_table(
        "comment",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_comment_item")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_comment_question")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_comment_rater")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_comment")),
        sa.UniqueConstraint("id", name=op.f("uq_comment_id")),
    )
    op.create_index(op.f("ix_comment_item"), "comment", ["item"], unique=False)
    op.create_table(
        "exposure",
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("what", TEXT, nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.CheckConstraint("what = 'labels' OR what = 'verdicts'", name=op.f("ck_exposure_what")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_exposure_item")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_exposure_rater")),
        sa.PrimaryKeyConstraint("rater", "item", "what", name=op.f("pk_exposure")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_exposure_item"), "exposure", ["item"], unique=False)
    op.create_table(
        "item_content",
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("meta", TEXT, nullable=False),
        sa.Column("body", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_item_content_item")),
        sa.PrimaryKeyConstraint("item", name=op.f("pk_item_content")),
    )
    op.create_table(
        "job_step",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("job", sa.Integer(), nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("payload", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["job"], ["job.pk"], name=op.f("fk_job_step_job")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_job_step")),
    )
    op.create_table(
        "knowledge_result",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("judge", sa.Integer(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.Column("record", TEXT, nullable=False),
        sa.Column("items", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["judge"], ["judge.pk"], name=op.f("fk_knowledge_result_judge")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_knowledge_result_question")),
        sa.ForeignKeyConstraint(
            ["version"], ["question_version.pk"], name=op.f("fk_knowledge_result_version")
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_knowledge_result")),
    )
    op.create_table(
        "label",
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("purpose", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("blind_status", TEXT, nullable=True),
        sa.Column("blind_value", TEXT, nullable=True),
        sa.Column("blind_version", sa.Integer(), nullable=True),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_label_value")),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'unsure' OR status = 'skipped' OR status = 'none'",
            name=op.f("ck_label_status"),
        ),
        sa.ForeignKeyConstraint(
            ["blind_version"], ["question_version.pk"], name=op.f("fk_label_blind_version")
        ),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_label_item")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_label_question")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_label_rater")),
        sa.ForeignKeyConstraint(["round"], ["round.pk"], name=op.f("fk_label_round")),
        sa.ForeignKeyConstraint(["version"], ["question_version.pk"], name=op.f("fk_label_version")),
        sa.PrimaryKeyConstraint("item", "question", "rater", "round", "purpose", name=op.f("pk_label")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "label_event",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("supersedes", TEXT, nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("step", TEXT, nullable=False),
        sa.Column("undoes", TEXT, nullable=True),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("codebook_version", sa.Integer(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("shown", TEXT, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("batch", sa.Integer(), nullable=True),
        sa.Column("at", TEXT, nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("purpose", TEXT, nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_label_event_value")),
        sa.CheckConstraint(
            "purpose = 'label' OR purpose = 'repeat' OR purpose = 'check'",
            name=op.f("ck_label_event_purpose"),
        ),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'unsure' OR status = 'skipped' OR status = 'none'",
            name=op.f("ck_label_event_status"),
        ),
        sa.ForeignKeyConstraint(["batch"], ["batch.pk"], name=op.f("fk_label_event_batch")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_label_event_item")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_label_event_question")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_label_event_rater")),
        sa.ForeignKeyConstraint(["round"], ["round.pk"], name=op.f("fk_label_event_round")),
        sa.ForeignKeyConstraint(["version"], ["question_version.pk"], name=op.f("fk_label_event_version")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_label_event")),
        sa.UniqueConstraint("id", name=op.f("uq_label_event_id")),
    )
    op.create_index(op.f("ix_label_event_item_question"), "label_event", ["item", "question"], unique=False)
    op.create_index(
        op.f("ix_label_event_rater_pk"),
        "label_event",
        ["rater", "pk"],
        unique=False,
        sqlite_where=sa.text("batch IS NULL"),
        postgresql_where=sa.text("batch IS NULL"),
    )
    op.create_index(
        op.f("ix_label_event_undoes"),
        "label_event",
        ["undoes"],
        unique=False,
        sqlite_where=sa.text("undoes IS NOT NULL"),
        postgresql_where=sa.text("undoes IS NOT NULL"),
    )
    op.create_table(
        "reply",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("raw", TEXT, nullable=False),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.Column("blocked", sa.Boolean(), nullable=False),
        sa.Column("probabilities", TEXT, nullable=True),
        sa.Column("served_model", TEXT, nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=True),
        sa.Column("output_tokens", sa.Integer(), nullable=True),
        sa.Column("cost", sa.Float(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("at", TEXT, nullable=False),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_reply_value")),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'refused' OR status = 'unreadable' OR status = 'failed'",
            name=op.f("ck_reply_status"),
        ),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_reply_item")),
        sa.ForeignKeyConstraint(["version"], ["question_version.pk"], name=op.f("fk_reply_version")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_reply")),
        sa.UniqueConstraint(
            "fingerprint",
            "version",
            "source",
            "repeat",
            "item",
            "swapped",
            name=op.f("uq_reply_fingerprint_version_source_repeat_item_swapped"),
        ),
    )
    op.create_index(op.f("ix_reply_item"), "reply", ["item"], unique=False)
    op.create_table(
        "ruling_event",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("supersedes", TEXT, nullable=True),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("step", TEXT, nullable=False),
        sa.Column("undoes", TEXT, nullable=True),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("rater", sa.Integer(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("codebook_version", sa.Integer(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("shown", TEXT, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("batch", sa.Integer(), nullable=True),
        sa.Column("at", TEXT, nullable=False),
        sa.Column("saw", TEXT, nullable=False),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_ruling_event_value")),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'excluded' OR status = 'none'", name=op.f("ck_ruling_event_status")
        ),
        sa.ForeignKeyConstraint(["batch"], ["batch.pk"], name=op.f("fk_ruling_event_batch")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_ruling_event_item")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_ruling_event_question")),
        sa.ForeignKeyConstraint(["rater"], ["rater.pk"], name=op.f("fk_ruling_event_rater")),
        sa.ForeignKeyConstraint(["version"], ["question_version.pk"], name=op.f("fk_ruling_event_version")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_ruling_event")),
        sa.UniqueConstraint("id", name=op.f("uq_ruling_event_id")),
    )
    op.create_index(op.f("ix_ruling_event_item_question"), "ruling_event", ["item", "question"], unique=False)
    op.create_index(
        op.f("ix_ruling_event_rater_pk"),
        "ruling_event",
        ["rater", "pk"],
        unique=False,
        sqlite_where=sa.text("batch IS NULL"),
        postgresql_where=sa.text("batch IS NULL"),
    )
    op.create_index(
        op.f("ix_ruling_event_undoes"),
        "ruling_event",
        ["undoes"],
        unique=False,
        sqlite_where=sa.text("undoes IS NOT NULL"),
        postgresql_where=sa.text("undoes IS NOT NULL"),
    )
    op.create_table(
        "verdict",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("judge", sa.Integer(), nullable=False),
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.Column("reason", TEXT, nullable=False),
        sa.Column("probabilities", TEXT, nullable=True),
        sa.Column("contradicts", sa.Boolean(), nullable=False),
        sa.Column("held_out", sa.Boolean(), nullable=False),
        sa.Column("cost", sa.Float(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("batch", sa.Integer(), nullable=True),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("at", TEXT, nullable=False),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_verdict_value")),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'refused' OR status = 'unreadable' OR status = 'failed'",
            name=op.f("ck_verdict_status"),
        ),
        sa.ForeignKeyConstraint(["batch"], ["batch.pk"], name=op.f("fk_verdict_batch")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_verdict_item")),
        sa.ForeignKeyConstraint(["judge"], ["judge.pk"], name=op.f("fk_verdict_judge")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_verdict_question")),
        sa.ForeignKeyConstraint(["version"], ["question_version.pk"], name=op.f("fk_verdict_version")),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_verdict")),
    )
    op.create_index(
        op.f("ix_verdict_item_question_judge"), "verdict", ["item", "question", "judge"], unique=False
    )
    op.create_index(
        op.f("ix_verdict_question_judge_item"),
        "verdict",
        ["question", "judge", "item"],
        unique=True,
        sqlite_where=sa.text('"current"'),
        postgresql_where=sa.text('"current"'),
    )
    op.create_table(
        "block_member",
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["block"], ["block.pk"], name=op.f("fk_block_member_block")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_block_member_item")),
        sa.ForeignKeyConstraint(["verdict"], ["verdict.pk"], name=op.f("fk_block_member_verdict")),
        sa.PrimaryKeyConstraint("block", "position", name=op.f("pk_block_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_block_member_item"), "block_member", ["item"], unique=False)
    op.create_table(
        "ruling",
        sa.Column("item", sa.Integer(), nullable=False),
        sa.Column("question", sa.Integer(), nullable=False),
        sa.Column("event", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=True),
        sa.CheckConstraint("(status = 'ok') = (value IS NOT NULL)", name=op.f("ck_ruling_value")),
        sa.CheckConstraint(
            "status = 'ok' OR status = 'excluded' OR status = 'none'", name=op.f("ck_ruling_status")
        ),
        sa.ForeignKeyConstraint(["event"], ["ruling_event.id"], name=op.f("fk_ruling_event")),
        sa.ForeignKeyConstraint(["item"], ["item.pk"], name=op.f("fk_ruling_item")),
        sa.ForeignKeyConstraint(["question"], ["question.pk"], name=op.f("fk_ruling_question")),
        sa.PrimaryKeyConstraint("item", "question", name=op.f("pk_ruling")),
        sqlite_with_rowid=False,
    )
