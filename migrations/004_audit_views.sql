-- What SQL users read. The reference page is generated from these comments.

CREATE VIEW audit.items AS
SELECT item, feed, kind,
    CASE WHEN finished_at IS NULL THEN 'pending' WHEN reason IS NULL THEN 'scored' ELSE 'rejected' END AS status,
    reason, source, part, title, source_id, author, meta, media, post, duration_s,
    aired_at, received_at, finished_at, attempt
FROM record.items
LEFT JOIN record.contents USING (item)
LEFT JOIN record.latest_outcomes USING (item);

COMMENT ON VIEW audit.items IS 'One row for each page, post, video and webcam sample that was accepted.';
COMMENT ON COLUMN audit.items.item IS 'Its id, made from feed, content and place.';
COMMENT ON COLUMN audit.items.feed IS 'The feed that brought it.';
COMMENT ON COLUMN audit.items.kind IS 'scan, post, segment or webcam.';
COMMENT ON COLUMN audit.items.status IS 'pending, scored or rejected, by its latest attempt.';
COMMENT ON COLUMN audit.items.reason IS 'Why it was rejected.';
COMMENT ON COLUMN audit.items.source IS 'The name of its file. For an invalid message, its topic, partition and offset.';
COMMENT ON COLUMN audit.items.part IS 'Its page or data row, from 1.';
COMMENT ON COLUMN audit.items.title IS 'The magazine or programme.';
COMMENT ON COLUMN audit.items.source_id IS 'The source''s own id for it.';
COMMENT ON COLUMN audit.items.author IS 'Who posted it.';
COMMENT ON COLUMN audit.items.meta IS 'The keys and values given with --meta.';
COMMENT ON COLUMN audit.items.media IS 'The SHA-256 of each of its files in the media store.';
COMMENT ON COLUMN audit.items.post IS 'For a video attached to a post, the post''s item.';
COMMENT ON COLUMN audit.items.duration_s IS 'The length of a video.';
COMMENT ON COLUMN audit.items.aired_at IS 'When it aired or was published. Null when unknown.';
COMMENT ON COLUMN audit.items.received_at IS 'When it was first accepted.';
COMMENT ON COLUMN audit.items.finished_at IS 'When it was scored or rejected.';
COMMENT ON COLUMN audit.items.attempt IS 'Which attempt that was, from 1.';

CREATE VIEW audit.detections AS
SELECT detection, item, feed, kind, task, score, flagged, start_s, end_s, model, detail,
    aired_at + coalesce(start_s, 0) * interval '1 second' AS aired_at, analysed_at AS scored_at,
    reviewed, coalesce(reviewed, flagged) AS counts
FROM record.reviewed_detections
JOIN record.items USING (item);

COMMENT ON VIEW audit.detections IS 'Every answer of every detector, flagged or not, from each item''s latest attempt.';
COMMENT ON COLUMN audit.detections.detection IS 'Its id.';
COMMENT ON COLUMN audit.detections.item IS 'The item that it is about.';
COMMENT ON COLUMN audit.detections.feed IS 'The item''s feed.';
COMMENT ON COLUMN audit.detections.kind IS 'The item''s kind.';
COMMENT ON COLUMN audit.detections.task IS 'advert, sexism, smoking, tobacco_term or rating.';
COMMENT ON COLUMN audit.detections.score IS 'A calibrated probability. For rating, the running mean from 1 to 5.';
COMMENT ON COLUMN audit.detections.flagged IS 'Whether the score passed the model''s threshold.';
COMMENT ON COLUMN audit.detections.start_s IS 'Where its second starts, counted from the video''s first frame.';
COMMENT ON COLUMN audit.detections.end_s IS 'Where it ends. Sum end_s - start_s for air time: a video''s last second may be shorter or longer.';
COMMENT ON COLUMN audit.detections.model IS 'The model that answered; see audit.models.';
COMMENT ON COLUMN audit.detections.detail IS 'What else the detector says, such as industry, product or term.';
COMMENT ON COLUMN audit.detections.aired_at IS 'The item''s air time plus start_s. Null when unknown.';
COMMENT ON COLUMN audit.detections.scored_at IS 'When it was recorded.';
COMMENT ON COLUMN audit.detections.reviewed IS 'Whether a reviewer found the thing there. Null when nobody has looked.';
COMMENT ON COLUMN audit.detections.counts IS 'The reviewer''s answer where there is one, and otherwise flagged.';

CREATE VIEW audit.gaps AS
SELECT item, feed, start_s, end_s, aired_at + start_s * interval '1 second' AS aired_at, gaps.reason
FROM record.gaps
JOIN record.current_analyses USING (analysis)
JOIN record.items USING (item);

COMMENT ON VIEW audit.gaps IS 'The stretches inside videos that could not be analysed.';
COMMENT ON COLUMN audit.gaps.item IS 'The video.';
COMMENT ON COLUMN audit.gaps.feed IS 'Its feed.';
COMMENT ON COLUMN audit.gaps.start_s IS 'Where the stretch starts, counted from the video''s first frame.';
COMMENT ON COLUMN audit.gaps.end_s IS 'Where it ends.';
COMMENT ON COLUMN audit.gaps.aired_at IS 'When it began on air. Null when unknown.';
COMMENT ON COLUMN audit.gaps.reason IS 'What was wrong there.';

CREATE VIEW audit.texts AS
SELECT item, feed, kind, text
FROM record.texts
JOIN record.current_analyses USING (analysis)
JOIN record.items USING (item);

COMMENT ON VIEW audit.texts IS 'The words of each post and page. ILIKE on them uses an index.';
COMMENT ON COLUMN audit.texts.item IS 'The post or page.';
COMMENT ON COLUMN audit.texts.feed IS 'Its feed.';
COMMENT ON COLUMN audit.texts.kind IS 'Its kind.';
COMMENT ON COLUMN audit.texts.text IS 'A page''s text layer or OCR text, or a post followed by the OCR text of its pictures. The spans of terms count its characters from 0.';

CREATE VIEW audit.models AS
SELECT model, task, method, threshold, recipe, first_used_at FROM record.models;

COMMENT ON VIEW audit.models IS 'Every model that has been used.';
COMMENT ON COLUMN audit.models.model IS 'Its id: a hash of task, method, threshold and recipe.';
COMMENT ON COLUMN audit.models.task IS 'What it detects.';
COMMENT ON COLUMN audit.models.method IS 'default or published.';
COMMENT ON COLUMN audit.models.threshold IS 'The score at which it flags.';
COMMENT ON COLUMN audit.models.recipe IS 'Its backbones, precision and preprocessing, and digests of its prompts and heads.';
COMMENT ON COLUMN audit.models.first_used_at IS 'When it was first recorded.';
