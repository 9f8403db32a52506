"""The ledger's tables."""

from memory.conversations.transcript import WORD_RULES

# Format 1 and exports don't say which fact an edit replaced, but it was closed as the edit was made.
FIND_REWORDINGS = """
    INSERT OR IGNORE INTO rewordings SELECT new.id, old.id FROM facts AS new JOIN facts AS old
    WHERE new.origin = 'wiki' AND old.valid_to IS NOT NULL AND old.topic = new.topic AND old.id < new.id AND min(
        abs(julianday(old.valid_to) - julianday(new.said_at)), abs(julianday(old.valid_to) - julianday(new.valid_from))
    ) * 86400 < 1"""
MIGRATIONS = (
    f"""
    CREATE TABLE facts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, quote TEXT NOT NULL, subject TEXT NOT NULL,
        relation TEXT NOT NULL, value TEXT NOT NULL, topic TEXT NOT NULL, origin TEXT NOT NULL, said_at TEXT NOT NULL,
        valid_from TEXT NOT NULL, valid_to TEXT, labels TEXT NOT NULL, learned_at TEXT NOT NULL, keywords TEXT NOT NULL
    );
    CREATE INDEX facts_by_text ON facts (text);
    CREATE INDEX facts_by_matter ON facts (subject COLLATE NOCASE, relation);
    CREATE VIRTUAL TABLE fact_words USING fts5(
        text, keywords, content=facts, content_rowid=id, tokenize="{WORD_RULES}"
    );
    CREATE TABLE revisions (revision INTEGER PRIMARY KEY AUTOINCREMENT, fact INTEGER NOT NULL UNIQUE);
    CREATE TABLE sources (fact INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (fact, position));
    CREATE TABLE uses (fact INTEGER NOT NULL, request TEXT NOT NULL, PRIMARY KEY (fact, request));
    CREATE TRIGGER added AFTER INSERT ON facts BEGIN
        INSERT INTO fact_words (rowid, text, keywords) VALUES (new.id, new.text, new.keywords);
        INSERT INTO revisions (fact) VALUES (new.id);
    END;
    CREATE TRIGGER closed AFTER UPDATE OF valid_to ON facts BEGIN
        INSERT OR REPLACE INTO revisions (fact) VALUES (new.id);
    END;
    CREATE TRIGGER erased AFTER DELETE ON facts BEGIN
        INSERT INTO fact_words (fact_words, rowid, text, keywords) VALUES ('delete', old.id, old.text, old.keywords);
        DELETE FROM revisions WHERE fact = old.id;
        DELETE FROM sources WHERE fact = old.id;
        DELETE FROM uses WHERE fact = old.id;
    END;
    CREATE TABLE marks (name TEXT PRIMARY KEY, value);
    CREATE TABLE postponed (position INTEGER PRIMARY KEY);
    CREATE TABLE wiki_lines (
        page TEXT NOT NULL, words TEXT NOT NULL, fact INTEGER, owners INTEGER NOT NULL, PRIMARY KEY (page, words)
    );
    CREATE TABLE erasures (id INTEGER PRIMARY KEY, plan TEXT NOT NULL)
    """,
    f"""
    CREATE TABLE rewordings (fact INTEGER NOT NULL, earlier INTEGER NOT NULL, PRIMARY KEY (fact, earlier));
    CREATE TRIGGER respelt AFTER UPDATE OF text ON facts BEGIN
        INSERT INTO fact_words (fact_words, rowid, text, keywords) VALUES ('delete', old.id, old.text, old.keywords);
        INSERT INTO fact_words (rowid, text, keywords) VALUES (new.id, new.text, new.keywords);
        INSERT OR REPLACE INTO revisions (fact) VALUES (new.id);
    END;
    {FIND_REWORDINGS}
    """,
    """
    ALTER TABLE facts ADD area TEXT NOT NULL DEFAULT '';
    ALTER TABLE facts ADD ended_at TEXT;
    ALTER TABLE facts ADD ended_by INTEGER;
    ALTER TABLE facts ADD rival INTEGER;
    ALTER TABLE facts ADD must_ask INTEGER NOT NULL DEFAULT 0;
    UPDATE facts SET ended_at = valid_to;
    CREATE INDEX facts_by_quote ON facts (quote);
    CREATE INDEX facts_unread ON facts (id) WHERE relation = '';
    CREATE INDEX facts_by_rival ON facts (rival) WHERE rival IS NOT NULL;
    CREATE INDEX facts_by_ender ON facts (ended_by) WHERE ended_by IS NOT NULL;
    DROP TRIGGER respelt;
    CREATE TRIGGER respelt AFTER UPDATE OF text, keywords ON facts BEGIN
        INSERT INTO fact_words (fact_words, rowid, text, keywords) VALUES ('delete', old.id, old.text, old.keywords);
        INSERT INTO fact_words (rowid, text, keywords) VALUES (new.id, new.text, new.keywords);
        INSERT OR REPLACE INTO revisions (fact) VALUES (new.id);
    END;
    CREATE TRIGGER settled AFTER UPDATE OF valid_to ON facts BEGIN
        UPDATE facts SET rival = NULL WHERE rival = new.id OR id = new.id;
    END;
    CREATE TRIGGER unrivalled AFTER DELETE ON facts BEGIN
        UPDATE facts SET rival = NULL WHERE rival = old.id;
        UPDATE facts SET ended_by = NULL WHERE ended_by = old.id;
    END
    """,
)
