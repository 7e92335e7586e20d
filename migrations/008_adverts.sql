-- Which creative each advert page shows. A creative bears the id of the first page that showed it.
CREATE TABLE state.placements (
    item uuid PRIMARY KEY REFERENCES record.contents ON DELETE CASCADE,
    creative uuid NOT NULL,
    analysis bigint NOT NULL,
    fingerprint bit(256) NOT NULL
);
CREATE INDEX ON state.placements (creative);

-- The fingerprints decide. The embeddings only guard against two layouts that agree by chance.
CREATE FUNCTION state.place_adverts(new bigint[], most_bits integer, most_distance float8) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    page record;
BEGIN
    FOR page IN
        SELECT item, analysis, ('x' || (detail ->> 'fingerprint'))::bit(256) AS fingerprint
        FROM record.detections JOIN record.analyses USING (analysis) JOIN record.contents USING (item)
        WHERE analysis = ANY (new) AND flagged AND detail ->> 'fingerprint' IS NOT NULL
        ORDER BY analysis
    LOOP
        PERFORM pg_advisory_xact_lock(hashtextextended('mediawatch creatives', 0));
        INSERT INTO state.placements
        WITH alike AS MATERIALIZED (
            SELECT creative, analysis, fingerprint <~> page.fingerprint AS bits FROM state.placements
            WHERE fingerprint <~> page.fingerprint <= most_bits
            ORDER BY bits, analysis LIMIT 10
        )
        SELECT page.item, coalesce((
            SELECT creative FROM alike
            WHERE NOT EXISTS (
                SELECT FROM record.embeddings AS one JOIN record.embeddings AS other USING (encoder)
                WHERE one.analysis = alike.analysis AND other.analysis = page.analysis AND encoder LIKE 'clip-%'
                    AND one.vector <=> other.vector > most_distance
            )
            ORDER BY bits, analysis LIMIT 1
        ), page.item), page.analysis, page.fingerprint
        ON CONFLICT DO NOTHING;
    END LOOP;
END
$$;

CREATE VIEW audit.adverts AS
SELECT item, feed, title, aired_at, source, part AS page, advert.score,
    advert.detail ->> 'industry' AS industry, advert.detail ->> 'source_type' AS source_type,
    coalesce(creative, item) AS creative, coalesce(concern, 0) AS concern, reasons
FROM record.reviewed_detections AS advert
JOIN record.items USING (item)
LEFT JOIN record.contents USING (item)
LEFT JOIN state.placements USING (item),
LATERAL (
    SELECT max(score) AS concern, string_agg(reason, '; ' ORDER BY score DESC) AS reasons
    FROM (
        SELECT max(CASE WHEN reviewed THEN 1 ELSE score END) AS score, replace(task, '_', ' ') || coalesce(': ' || nullif(
            string_agg(DISTINCT concat_ws(
                ', ', detail ->> 'form', '“' || (detail ->> 'quote') || '”', detail ->> 'product', detail ->> 'term'
            ), ', '), ''
        ), '') AS reason
        FROM record.reviewed_detections
        WHERE analysis = advert.analysis AND task <> 'advert' AND coalesce(reviewed, flagged)
        GROUP BY task
    ) AS flags
) AS concerns
WHERE advert.task = 'advert' AND coalesce(advert.reviewed, advert.flagged);

COMMENT ON VIEW audit.adverts IS 'One row for each placement: a page that is an advert, as flagged and then reviewed.';
COMMENT ON COLUMN audit.adverts.item IS 'The page.';
COMMENT ON COLUMN audit.adverts.feed IS 'Its feed.';
COMMENT ON COLUMN audit.adverts.title IS 'The magazine.';
COMMENT ON COLUMN audit.adverts.aired_at IS 'When it was published. Null when unknown.';
COMMENT ON COLUMN audit.adverts.source IS 'The name of its file.';
COMMENT ON COLUMN audit.adverts.page IS 'Its page in that file, from 1.';
COMMENT ON COLUMN audit.adverts.score IS 'The probability that it is an advert.';
COMMENT ON COLUMN audit.adverts.industry IS 'What it advertises.';
COMMENT ON COLUMN audit.adverts.source_type IS 'magazine, newspaper, poster or online.';
COMMENT ON COLUMN audit.adverts.creative IS 'Shared by the placements of one advert, in any issue or scan.';
COMMENT ON COLUMN audit.adverts.concern IS 'The highest score among its flags for sexism, smoking and tobacco terms, 1 for a confirmed one, or 0. Order by it to see what to look at first.';
COMMENT ON COLUMN audit.adverts.reasons IS 'Those flags, in words.';
