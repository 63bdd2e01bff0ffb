SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA stored_schema;
CREATE TABLE stored_schema.agency_format (
    version integer NOT NULL
);
CREATE TABLE stored_schema.amendments (
    seq bigint NOT NULL,
    task bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    recipient bytea NOT NULL,
    sender bytea NOT NULL,
    status text DEFAULT 'open'::text NOT NULL COLLATE pg_catalog."C",
    reason text DEFAULT '""'::text NOT NULL COLLATE pg_catalog."C",
    created double precision NOT NULL,
    value text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE stored_schema.amendments ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stored_schema.amendments_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE stored_schema.approvals (
    id bytea NOT NULL,
    task bytea NOT NULL,
    message text NOT NULL COLLATE pg_catalog."C",
    key bytea NOT NULL,
    agent bytea NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    created double precision NOT NULL,
    expires double precision NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C",
    decision text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE stored_schema.artifacts (
    seq bigint NOT NULL,
    task bytea NOT NULL,
    name bytea NOT NULL,
    tag text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE stored_schema.artifacts ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stored_schema.artifacts_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE stored_schema.events (
    seq bigint NOT NULL,
    task bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    at double precision NOT NULL,
    message text NOT NULL COLLATE pg_catalog."C",
    agent bytea NOT NULL,
    attempt integer NOT NULL,
    data text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE stored_schema.events ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stored_schema.events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE stored_schema.messages (
    seq bigint NOT NULL,
    task bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    parent text NOT NULL COLLATE pg_catalog."C",
    thread text NOT NULL COLLATE pg_catalog."C",
    sender bytea NOT NULL,
    recipient bytea NOT NULL,
    purpose bytea NOT NULL,
    reply_to text NOT NULL COLLATE pg_catalog."C",
    reply_key bytea NOT NULL,
    created double precision NOT NULL,
    extras text NOT NULL COLLATE pg_catalog."C",
    payload_type bytea NOT NULL,
    payload text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE stored_schema.messages ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME stored_schema.messages_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE stored_schema.model_calls (
    task bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    agent bytea NOT NULL,
    worker text NOT NULL COLLATE pg_catalog."C",
    run bigint NOT NULL,
    model bytea NOT NULL,
    purpose text NOT NULL COLLATE pg_catalog."C",
    status text DEFAULT 'open'::text NOT NULL COLLATE pg_catalog."C",
    began double precision NOT NULL,
    seconds double precision DEFAULT 0 NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost double precision NOT NULL
);
CREATE TABLE stored_schema.outbox (
    task bytea NOT NULL,
    namespace bytea NOT NULL,
    due double precision NOT NULL
);
CREATE TABLE stored_schema.pauses (
    model bytea NOT NULL,
    resumes double precision NOT NULL
);
CREATE TABLE stored_schema.queue (
    task bytea NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    agent bytea NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    rank double precision NOT NULL,
    epoch bigint NOT NULL,
    worker text NOT NULL COLLATE pg_catalog."C",
    due double precision NOT NULL,
    turn integer NOT NULL,
    lag double precision NOT NULL,
    trail text NOT NULL COLLATE pg_catalog."C",
    wakes integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    spent double precision DEFAULT 0 NOT NULL,
    version bytea DEFAULT '\x'::bytea NOT NULL,
    error text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', autovacuum_vacuum_cost_delay='0', vacuum_index_cleanup='on', vacuum_truncate='false');
CREATE TABLE stored_schema.reusable (
    task bytea NOT NULL,
    scope text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    created double precision NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE stored_schema.states (
    task bytea NOT NULL,
    agent bytea NOT NULL,
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE stored_schema.steps (
    task bytea NOT NULL,
    message text NOT NULL COLLATE pg_catalog."C",
    key bytea NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    ticket text NOT NULL COLLATE pg_catalog."C",
    wake integer DEFAULT 0 NOT NULL,
    created double precision NOT NULL,
    answered double precision DEFAULT 0 NOT NULL,
    sender bytea DEFAULT '\x'::bytea NOT NULL,
    value_type bytea DEFAULT '\x'::bytea NOT NULL,
    preview text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE stored_schema.tasks (
    id bytea NOT NULL,
    agent bytea NOT NULL,
    status text DEFAULT 'running'::text NOT NULL COLLATE pg_catalog."C",
    created double precision NOT NULL,
    ended double precision DEFAULT 0 NOT NULL,
    paused integer DEFAULT 0 NOT NULL,
    live integer DEFAULT 1 NOT NULL,
    hops integer DEFAULT 1 NOT NULL,
    retries integer DEFAULT 0 NOT NULL,
    gaps integer DEFAULT 0 NOT NULL,
    notices integer DEFAULT 0 NOT NULL,
    deadline double precision DEFAULT 0 NOT NULL,
    output text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    output_digest text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    error text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    model_calls integer DEFAULT 0 NOT NULL,
    cost double precision DEFAULT 0 NOT NULL,
    estimated integer DEFAULT 0 NOT NULL
);
CREATE TABLE stored_schema.terms (
    task bytea NOT NULL,
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE stored_schema.workers (
    id text NOT NULL COLLATE pg_catalog."C",
    expires double precision NOT NULL,
    agents text NOT NULL COLLATE pg_catalog."C"
);
INSERT INTO stored_schema.agency_format VALUES
	(1);
INSERT INTO stored_schema.amendments OVERRIDING SYSTEM VALUE VALUES
	(1, '\x73757065727669736f72', '1a2d783dc4736decc0db865', '\x', '\x', 'applied', '""', 1577836801.1794698, '{"require":["Be brief."]}');
INSERT INTO stored_schema.approvals VALUES
	('\x643235613735633739356436393936653532633137326261', '\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x617070726f76652331', '\x4275796572', 'open', 1577836800.2733638, 1578441600.2733638, '{"prompt":"a\u0000b 😀 潮汐 ''\"\\","payload":{"item":"tea","count":1},"answer_schema":{"properties":{"item":{"title":"Item","type":"string"},"count":{"default":1,"title":"Count","type":"integer"}},"required":["item"],"title":"Order","type":"object"},"needs_answer":false}', ''),
	('\x646438306536663937616335386436666461346636636464', '\x676174686572', 'e749677d74e03cd475c002bc', '\x617070726f76652331', '\x4563686f', 'open', 1577836800.2965822, 1578441600.2965822, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x383161316161613736663262313336656136323230633030', '\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x67656e65726174652073747223312f6272616e6368657323322f302f746f6f6c20726566756e6423312f617070726f76652331', '\x436c65726b', 'open', 1577836800.4057972, 1578441600.4057972, '{"prompt":"Clerk wants to call the tool \"refund\" with these arguments.","payload":{"item":"a\u0000b 😀 潮汐 ''\"\\"},"answer_schema":{"additionalProperties":false,"properties":{"item":{"title":"Item","type":"string"}},"required":["item"],"title":"call of refund","type":"object"},"needs_answer":false}', ''),
	('\x613236623838623066343135363064396233303938333636', '\x706970656c696e65', 'dc7e30d108961923c1a44cce', '\x617070726f76652331', '\x54776f', 'open', 1577836800.4593396, 1578441600.4593396, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x343837343061663261613935303534346366386431656633', '\x747269616765', '410402a82759d13afa525313', '\x617070726f76652331', '\x4f6e65', 'open', 1577836800.5239832, 1578441600.5239832, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x366337363330636562353037386465643861613263366531', '\x73757065727669736f72', '8bbb09edb3d491186d6687e7', '\x617070726f76652331', '\x54776f', 'open', 1577836800.7122746, 1578441600.7122746, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x393537333333373834336434623531313166653061643364', '\x7665726966696572', '55859d874112880f090ca007', '\x617070726f76652331', '\x5665726966696572', 'open', 1577836800.9042072, 1578441600.9042072, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x326463646634323634333337643163353261633935363737', '\x6c6f6f70', 'ef760b957b04ab1f9030f3a1', '\x617070726f76652331', '\x6c6f6f702e777269746572', 'open', 1577836800.9841886, 1578441600.9841886, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x633965373036666631386632303163336531346435383038', '\x646562617465', '187fccd084d9b8921f32e518', '\x617070726f76652331', '\x6465626174652e6d6f64657261746f72', 'open', 1577836801.0711973, 1578441601.0711973, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x353061313963303566313163356463613366393238386564', '\x73747564696f', '638ae2724f17cb87af5778c1', '\x617070726f76652331', '\x73747564696f2e656469746f72', 'open', 1577836801.1382582, 1578441601.1382582, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', ''),
	('\x656561346164393135393130653661616261623164363131', '\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x617070726f76652331', '\x4275796572', 'suspended', 1577836800.233895, 1578441600.233895, '{"prompt":"a\u0000b 😀 潮汐 ''\"\\","payload":{"item":"tea","count":1},"answer_schema":{"properties":{"item":{"title":"Item","type":"string"},"count":{"default":1,"title":"Count","type":"integer"}},"required":["item"],"title":"Order","type":"object"},"needs_answer":false}', ''),
	('\x626461356634663938663939646631623665303338666534', '\x73757065727669736f72', 'e8a41183865a6a0ba7a12fd6', '\x617070726f76652331', '\x54776f', 'open', 1577836801.3407056, 1578441601.3407056, '{"prompt":"","payload":"Go on?","answer_schema":{"type":"string"},"needs_answer":false}', '');
INSERT INTO stored_schema.artifacts OVERRIDING SYSTEM VALUE VALUES
	(1, '\x756e7772697474656e', '\x61006220f09f988020e6bdaee6b1902027225c', '9d68539c2da1', '6ea4d5fb8e2490e33de97e7d', '{"a\u0000b 😀 潮汐 ''\"\\":{"item":"jam","count":1}}'),
	(2, '\x61006220f09f988020e6bdaee6b1902027225c', '\x61006220f09f988020e6bdaee6b1902027225c', '1b8d9882e52f', '3c233f60d674f019144516ad', '{"a\u0000b 😀 潮汐 ''\"\\":{"item":"a\u0000b 😀 潮汐 ''\"\\","count":1}}'),
	(3, '\x7061727469616c', '\x61006220f09f988020e6bdaee6b1902027225c', '416eb45a5bfb', 'd07a39272995031973984352', '{"a\u0000b 😀 潮汐 ''\"\\":{"item":"tea","count":10}}'),
	(4, '\x63616e63656c6c6564', '\x71756f7465', 'c6577e664149', '1c5fd93e8c99cce6ca62a17c', '"a\u0000b 😀 潮汐 ''\"\\"'),
	(5, '\x617070726f76616c', '\x71756f7465', 'ec203d936a57', 'e3a3f446b38e8475977d38d5', '"a\u0000b 😀 潮汐 ''\"\\"'),
	(6, '\x73757065727669736f72', '\x706c616e2d75706461746573', 'f7a4bec36607', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","team":"supervisor","roles":{"One":"(One) Begin.","Two":"(Two) Finish."},"edit":{"put":[{"id":"1","goal":"text of day 0","role":"One","acceptance_criteria":["it is done"]},{"id":"2","goal":"text of day 0","role":"Two","dependencies":["1"],"acceptance_criteria":["it is done"]}]}}'),
	(7, '\x73757065727669736f72', '\x706c616e2d75706461746573', '921d5ff6508c', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","started":["1"]}'),
	(8, '\x73757065727669736f72', '\x706c616e2d75706461746573', 'd44020ce486e', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","results":[{"item_id":"1","status":"done","summary":"text of day 0"}]}'),
	(9, '\x73757065727669736f72', '\x706c616e2d75706461746573', '1647f2ce9a3a', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","started":["2"]}'),
	(10, '\x7665726966696572', '\x706c616e2d75706461746573', '2ac846e01d16', 'f311a52c446bc4524a4c630f', '{"run":"f311a52c446bc4524a4c630f","team":"supervisor","roles":{"One":"(One) Begin.","Two":"(Two) Finish."},"edit":{"put":[{"id":"1","goal":"text of day 0","role":"One","acceptance_criteria":["it is done"]},{"id":"2","goal":"text of day 0","role":"Two","dependencies":["1"],"acceptance_criteria":["it is done"]}]}}'),
	(11, '\x7665726966696572', '\x706c616e2d75706461746573', 'ad2dcb2d6ac6', 'f311a52c446bc4524a4c630f', '{"run":"f311a52c446bc4524a4c630f","started":["1"]}'),
	(12, '\x7665726966696572', '\x706c616e2d75706461746573', 'f09550d7198a', 'f311a52c446bc4524a4c630f', '{"run":"f311a52c446bc4524a4c630f","results":[{"item_id":"1","status":"done","summary":"text of day 0"}]}'),
	(13, '\x7665726966696572', '\x706c616e2d75706461746573', '588aab18f6ab', 'f311a52c446bc4524a4c630f', '{"run":"f311a52c446bc4524a4c630f","started":["2"]}'),
	(14, '\x7665726966696572', '\x706c616e2d75706461746573', 'c91de1bf8940', 'f311a52c446bc4524a4c630f', '{"run":"f311a52c446bc4524a4c630f","results":[{"item_id":"2","status":"done","summary":"text of day 0"}]}'),
	(15, '\x73747564696f', '\x6d616e75736372697074', 'cb5930a5c767', '98c4621250fc4a56ffff3cfb', '"text of day 0"'),
	(16, '\x73757065727669736f72', '\x706c616e2d75706461746573', 'c3068ac172e3', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","edit":{"put":[{"id":"3","goal":"text of day 0","role":"One","acceptance_criteria":["it is done"]},{"id":"4","goal":"text of day 0","role":"Two","dependencies":["3"],"acceptance_criteria":["it is done"]}],"require":["Be brief."]}}'),
	(17, '\x73757065727669736f72', '\x706c616e2d75706461746573', 'f5b0a4c2ff20', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","started":["3"]}'),
	(18, '\x73757065727669736f72', '\x706c616e2d75706461746573', '609b87666cbe', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","results":[{"item_id":"3","status":"done","summary":"text of day 0"}]}'),
	(19, '\x73757065727669736f72', '\x706c616e2d75706461746573', 'e14db61b02dd', '5caf1e61fa5ca049c2f74010', '{"run":"5caf1e61fa5ca049c2f74010","started":["4"]}');
INSERT INTO stored_schema.events OVERRIDING SYSTEM VALUE VALUES
	(1, '\x636163686564', 'submitted', 1577836800.1089752, '48b333fdb2c7c80c12afc805', '\x416e616c797374', 0, '{}'),
	(2, '\x636163686564', 'finished', 1577836800.208774, '48b333fdb2c7c80c12afc805', '\x416e616c797374', 1, '{"seconds":0.031996}'),
	(3, '\x636163686564', 'ended', 1577836800.2088375, '', '\x', 0, '{"status":"succeeded"}'),
	(4, '\x756e7772697474656e', 'submitted', 1577836800.030732, '6ea4d5fb8e2490e33de97e7d', '\x5361766572', 0, '{}'),
	(5, '\x756e7772697474656e', 'lesson', 1577836800.0965207, '6ea4d5fb8e2490e33de97e7d', '\x5361766572', 1, '{"text": "Order early."}'),
	(6, '\x756e7772697474656e', 'finished', 1577836800.0966117, '6ea4d5fb8e2490e33de97e7d', '\x5361766572', 1, '{"seconds":0.000172}'),
	(7, '\x756e7772697474656e', 'ended', 1577836800.097046, '', '\x', 0, '{"status":"succeeded"}'),
	(8, '\x717565756564', 'submitted', 1577836800.1159408, '99d0cec0a35abb4e8aafc0f0', '\x4563686f', 0, '{}'),
	(9, '\x61006220f09f988020e6bdaee6b1902027225c', 'submitted', 1577836800.1241846, '3c233f60d674f019144516ad', '\x5361766572', 0, '{}'),
	(10, '\x61006220f09f988020e6bdaee6b1902027225c', 'lesson', 1577836800.132069, '3c233f60d674f019144516ad', '\x5361766572', 1, '{"text": "Order early."}'),
	(11, '\x61006220f09f988020e6bdaee6b1902027225c', 'finished', 1577836800.132184, '3c233f60d674f019144516ad', '\x5361766572', 1, '{"seconds":0.000172}'),
	(12, '\x61006220f09f988020e6bdaee6b1902027225c', 'ended', 1577836800.132247, '', '\x', 0, '{"status":"succeeded"}'),
	(13, '\x7061727469616c', 'submitted', 1577836800.1529634, 'd07a39272995031973984352', '\x5361766572', 0, '{}'),
	(14, '\x7061727469616c', 'lesson', 1577836800.155032, 'd07a39272995031973984352', '\x5361766572', 1, '{"text": "Order early."}'),
	(15, '\x7061727469616c', 'gap', 1577836800.1551378, 'd07a39272995031973984352', '\x5361766572', 1, '{"text": "Only 9 of a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\"}'),
	(16, '\x7061727469616c', 'finished', 1577836800.1551545, 'd07a39272995031973984352', '\x5361766572', 1, '{"seconds":0.000134}'),
	(17, '\x7061727469616c', 'ended', 1577836800.1552112, '', '\x', 0, '{"status":"partial"}'),
	(18, '\x6661696c6564', 'submitted', 1577836800.1772964, '5ad897af55563f3807c9245c', '\x5061796572', 0, '{}'),
	(19, '\x6661696c6564', 'failed', 1577836800.1965349, '5ad897af55563f3807c9245c', '\x5061796572', 1, '{"error": "a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\ 599c2358166bd8f6548c356d"}'),
	(20, '\x6661696c6564', 'stopped', 1577836800.1968622, '', '\x', 0, '{"error": "Payer failed: a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\ 599c2358166bd8f6548c356d"}'),
	(21, '\x6661696c6564', 'ended', 1577836800.1968622, '', '\x', 0, '{"status": "failed"}'),
	(22, '\x63616e63656c6c6564', 'submitted', 1577836800.2169979, '1c5fd93e8c99cce6ca62a17c', '\x4275796572', 0, '{}'),
	(23, '\x63616e63656c6c6564', 'approval_opened', 1577836800.233895, '1c5fd93e8c99cce6ca62a17c', '\x4275796572', 0, '{"approval": "eea4ad915910e6aabab1d611"}'),
	(24, '\x617070726f76616c', 'submitted', 1577836800.2573774, 'e3a3f446b38e8475977d38d5', '\x4275796572', 0, '{}'),
	(25, '\x617070726f76616c', 'approval_opened', 1577836800.2733638, 'e3a3f446b38e8475977d38d5', '\x4275796572', 0, '{"approval": "d25a75c795d6996e52c172ba"}'),
	(26, '\x676174686572', 'submitted', 1577836800.2839499, 'c8d0f7e1c8ee0ebe803956a7', '\x4c656164', 0, '{}'),
	(27, '\x676174686572', 'approval_opened', 1577836800.2965822, 'e749677d74e03cd475c002bc', '\x4563686f', 0, '{"approval": "dd80e6f97ac58d6fda4f6cdd"}'),
	(28, '\x676174686572', 'finished', 1577836800.3080842, 'b25c378f798a91903d400365', '\x4563686f', 1, '{"seconds":0.011840}'),
	(29, '\x736c656570', 'submitted', 1577836800.33414, '8ed6f7498f7a58ba23a0dcfc', '\x436f756e746572', 0, '{}'),
	(30, '\x736c656570', 'finished', 1577836800.3485909, '8ed6f7498f7a58ba23a0dcfc', '\x436f756e746572', 1, '{"seconds":0.006244}'),
	(31, '\x746f6f6c', 'submitted', 1577836800.3650584, 'c7f25b801e678bb0050bd95c', '\x436c65726b', 0, '{}'),
	(32, '\x746f6f6c', 'approval_opened', 1577836800.4057972, 'c7f25b801e678bb0050bd95c', '\x436c65726b', 0, '{"approval": "81a1aaa76f2b136ea6220c00"}'),
	(33, '\x637574206f6666', 'submitted', 1577836800.4239466, 'ea8350df3a5d9be8ad0d27ea', '\x53656e646572', 0, '{}'),
	(34, '\x706970656c696e65', 'submitted', 1577836800.429038, '7e2c7111e73c94e20d30688c', '\x706970656c696e65', 0, '{}'),
	(35, '\x706970656c696e65', 'tokens', 1577836800.4439774, 'ce851c50fbfeb97ff3f071eb', '\x4f6e65', 1, '{"call": "000000021a9dcea4caed", "text": "text of day 0"}'),
	(36, '\x706970656c696e65', 'finished', 1577836800.4530814, 'ce851c50fbfeb97ff3f071eb', '\x4f6e65', 1, '{"seconds":0.012018}'),
	(37, '\x706970656c696e65', 'approval_opened', 1577836800.4593396, 'dc7e30d108961923c1a44cce', '\x54776f', 0, '{"approval": "a26b88b0f41560d9b3098366"}'),
	(38, '\x747269616765', 'submitted', 1577836800.4799857, '204315d88e3ad5644f923394', '\x747269616765', 0, '{}'),
	(39, '\x747269616765', 'tokens', 1577836800.5127547, '43c306eff90251e08b57e64c', '\x7472696167652e636c6173736966696572', 1, '{"call": "00000003a7e7af7ee462", "text": "{\"kind\":\"simple\"}"}'),
	(40, '\x747269616765', 'finished', 1577836800.516453, '43c306eff90251e08b57e64c', '\x7472696167652e636c6173736966696572', 1, '{"seconds":0.024306}'),
	(41, '\x747269616765', 'progress', 1577836800.5200078, '204315d88e3ad5644f923394', '\x747269616765', 1, '{"text": "The request is simple"}'),
	(42, '\x747269616765', 'approval_opened', 1577836800.5239832, '410402a82759d13afa525313', '\x4f6e65', 0, '{"approval": "48740af2aa950544cf8d1ef3"}'),
	(43, '\x73757065727669736f72', 'submitted', 1577836800.5438917, '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', 0, '{}'),
	(44, '\x73757065727669736f72', 'tokens', 1577836800.5742466, 'b0fd96b0acbdfdebe739429d', '\x73757065727669736f722e706c616e6e6572', 1, '{"call": "000000044f90ecc516eb", "text": "{\"steps\":[{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":1,\"after\":[],\"role\":\"One\"},{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":2,\"after\":[1],\"role\":\"Two\"}]}"}'),
	(45, '\x73757065727669736f72', 'finished', 1577836800.5912783, 'b0fd96b0acbdfdebe739429d', '\x73757065727669736f722e706c616e6e6572', 1, '{"seconds":0.031279}'),
	(46, '\x73757065727669736f72', 'tokens', 1577836800.6254313, '00dc27cccc5bfe5dd2a60be5', '\x4f6e65', 1, '{"call": "000000056b6ed8ca0983", "text": "text of day 0"}'),
	(47, '\x73757065727669736f72', 'finished', 1577836800.6279247, '00dc27cccc5bfe5dd2a60be5', '\x4f6e65', 1, '{"seconds":0.015548}'),
	(48, '\x73757065727669736f72', 'tokens', 1577836800.6533515, '2bb9b12452c6b348f10e8dac', '\x436865636b6572', 1, '{"call": "00000006100bb84c7398", "text": "{\"reason\":\"text of day 0\",\"verdict\":\"pass\"}"}'),
	(49, '\x73757065727669736f72', 'finished', 1577836800.6557684, '2bb9b12452c6b348f10e8dac', '\x436865636b6572', 1, '{"seconds":0.011607}'),
	(50, '\x73757065727669736f72', 'progress', 1577836800.6648998, '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', 1, '{"text": "Item 1: done"}'),
	(51, '\x73757065727669736f72', 'tokens', 1577836800.6783319, '91cacba21446d18743f7fd4b', '\x73757065727669736f722e6472696674', 1, '{"call": "000000076141a9d959a9", "text": "{\"reason\":\"text of day 0\",\"relevance\":9}"}'),
	(52, '\x73757065727669736f72', 'finished', 1577836800.690475, '91cacba21446d18743f7fd4b', '\x73757065727669736f722e6472696674', 1, '{"seconds":0.017288}'),
	(53, '\x73757065727669736f72', 'approval_opened', 1577836800.7122746, '8bbb09edb3d491186d6687e7', '\x54776f', 0, '{"approval": "6c7630ceb5078ded8aa2c6e1"}'),
	(54, '\x7665726966696572', 'submitted', 1577836800.7290108, 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', 0, '{}'),
	(55, '\x7665726966696572', 'tokens', 1577836800.7555168, 'c16c83f00cf31d769408b1cb', '\x73757065727669736f722e706c616e6e6572', 1, '{"call": "000000084285091fb022", "text": "{\"steps\":[{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":1,\"after\":[],\"role\":\"One\"},{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":2,\"after\":[1],\"role\":\"Two\"}]}"}'),
	(56, '\x7665726966696572', 'finished', 1577836800.7602751, 'c16c83f00cf31d769408b1cb', '\x73757065727669736f722e706c616e6e6572', 1, '{"seconds":0.015104}'),
	(57, '\x7665726966696572', 'tokens', 1577836800.7785137, 'aef37d197891e01d83558966', '\x4f6e65', 1, '{"call": "00000009fc81e5ff08d8", "text": "text of day 0"}'),
	(58, '\x7665726966696572', 'finished', 1577836800.785025, 'aef37d197891e01d83558966', '\x4f6e65', 1, '{"seconds":0.010199}'),
	(59, '\x7665726966696572', 'tokens', 1577836800.8015263, '68a08dd9801101cdd71a886c', '\x436865636b6572', 1, '{"call": "0000000a69a087b6efb6", "text": "{\"reason\":\"text of day 0\",\"verdict\":\"pass\"}"}'),
	(60, '\x7665726966696572', 'finished', 1577836800.8068702, '68a08dd9801101cdd71a886c', '\x436865636b6572', 1, '{"seconds":0.010787}'),
	(61, '\x7665726966696572', 'progress', 1577836800.8126612, 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', 1, '{"text": "Item 1: done"}'),
	(62, '\x7665726966696572', 'tokens', 1577836800.821586, 'a4cb199aebef4de943be6931', '\x73757065727669736f722e6472696674', 1, '{"call": "0000000bfbc3840d47c9", "text": "{\"reason\":\"text of day 0\",\"relevance\":9}"}'),
	(63, '\x7665726966696572', 'finished', 1577836800.8286061, 'a4cb199aebef4de943be6931', '\x73757065727669736f722e6472696674', 1, '{"seconds":0.012621}'),
	(64, '\x7665726966696572', 'tokens', 1577836800.8519979, '266421a81c6e7da5325dd0b4', '\x54776f', 1, '{"call": "0000000cb8fb813da1d4", "text": "text of day 0"}'),
	(65, '\x7665726966696572', 'finished', 1577836800.8544395, '266421a81c6e7da5325dd0b4', '\x54776f', 1, '{"seconds":0.008418}'),
	(66, '\x7665726966696572', 'tokens', 1577836800.8682938, 'b0d9f90d269753f4a3dedd23', '\x436865636b6572', 1, '{"call": "0000000de792616e5740", "text": "{\"reason\":\"text of day 0\",\"verdict\":\"pass\"}"}'),
	(67, '\x7665726966696572', 'finished', 1577836800.8761466, 'b0d9f90d269753f4a3dedd23', '\x436865636b6572', 1, '{"seconds":0.011666}'),
	(68, '\x7665726966696572', 'progress', 1577836800.879374, 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', 1, '{"text": "Item 2: done"}'),
	(69, '\x7665726966696572', 'tokens', 1577836800.8861222, 'a1f2f4cb5b3465274d6ec989', '\x73757065727669736f722e6472696674', 1, '{"call": "0000000ee20b56ea76c2", "text": "{\"reason\":\"text of day 0\",\"relevance\":9}"}'),
	(70, '\x7665726966696572', 'finished', 1577836800.8884978, 'a1f2f4cb5b3465274d6ec989', '\x73757065727669736f722e6472696674', 1, '{"seconds":0.005905}'),
	(71, '\x7665726966696572', 'approval_opened', 1577836800.9042072, '55859d874112880f090ca007', '\x5665726966696572', 0, '{"approval": "9573337843d4b5111fe0ad3d"}'),
	(72, '\x6c6f6f70', 'submitted', 1577836800.9132967, '6902bbf7f13be737a8af4b5d', '\x6c6f6f70', 0, '{}'),
	(80, '\x646562617465', 'progress', 1577836800.9939904, 'fa69564f3d8fa583e973245f', '\x646562617465', 1, '{"text": "Round 1 of at most 5"}'),
	(81, '\x646562617465', 'tokens', 1577836801.0120776, '29a5700aa556c2206f82707d', '\x416e6e', 1, '{"call": "00000011026f46416488", "text": "{\"conclusion\":\"text of day 0\",\"reason\":\"text of day 0\"}"}'),
	(82, '\x646562617465', 'tokens', 1577836801.012456, '6fbcff188cd38d33c58277c5', '\x426f', 1, '{"call": "00000012412881d2ab62", "text": "{\"conclusion\":\"text of day 0\",\"reason\":\"text of day 0\"}"}'),
	(83, '\x646562617465', 'finished', 1577836801.0161917, '29a5700aa556c2206f82707d', '\x416e6e', 1, '{"seconds":0.012758}'),
	(84, '\x646562617465', 'finished', 1577836801.016274, '6fbcff188cd38d33c58277c5', '\x426f', 1, '{"seconds":0.012174}'),
	(85, '\x646562617465', 'tokens', 1577836801.0401294, '6bd3c4aee71ddbd5fb7aa774', '\x6465626174652e6d6f64657261746f72', 1, '{"call": "00000013feb475701b12", "text": "{\"agreed\":true,\"focus\":\"text of day 0\"}"}'),
	(86, '\x646562617465', 'finished', 1577836801.043419, '6bd3c4aee71ddbd5fb7aa774', '\x6465626174652e6d6f64657261746f72', 1, '{"seconds":0.012080}'),
	(87, '\x646562617465', 'tokens', 1577836801.056431, 'ee727a41d21523fbe1fb3cc3', '\x416e6e', 1, '{"call": "00000014ea472b50c8b9", "text": "{\"conclusion\":\"text of day 0\",\"reason\":\"text of day 0\"}"}'),
	(88, '\x646562617465', 'tokens', 1577836801.056711, 'ed6b13c421433ea26ea1bce2', '\x426f', 1, '{"call": "0000001592e01e41c67a", "text": "{\"conclusion\":\"text of day 0\",\"reason\":\"text of day 0\"}"}'),
	(89, '\x646562617465', 'finished', 1577836801.0617466, 'ee727a41d21523fbe1fb3cc3', '\x416e6e', 1, '{"seconds":0.009670}'),
	(90, '\x646562617465', 'finished', 1577836801.061829, 'ed6b13c421433ea26ea1bce2', '\x426f', 1, '{"seconds":0.009259}'),
	(91, '\x646562617465', 'approval_opened', 1577836801.0711973, '187fccd084d9b8921f32e518', '\x6465626174652e6d6f64657261746f72', 0, '{"approval": "c9e706ff18f201c3e14d5808"}'),
	(93, '\x73747564696f', 'finished', 1577836801.102989, 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f', 1, '{"seconds":0.000033}'),
	(94, '\x73747564696f', 'tokens', 1577836801.108391, 'fa00baacc7b236e329ee7e85', '\x73747564696f2e656469746f72', 1, '{"call": "00000016f8eb23ae217d", "text": "{\"topic\":\"text of day 0\",\"outline\":[\"moon\"],\"style_rules\":[]}"}'),
	(95, '\x73747564696f', 'finished', 1577836801.1107562, 'fa00baacc7b236e329ee7e85', '\x73747564696f2e656469746f72', 1, '{"seconds":0.005448}'),
	(101, '\x63616e63656c6c6564', 'stopped', 1577836801.161237, '', '\x', 0, '{"error": "The task was cancelled."}'),
	(102, '\x63616e63656c6c6564', 'ended', 1577836801.161237, '', '\x', 0, '{"status": "cancelled"}'),
	(103, '\x73757065727669736f72', 'amendment_sent', 1577836801.1794698, '', '\x', 0, '{"amendment": "1a2d783dc4736decc0db865", "by": ""}'),
	(73, '\x6c6f6f70', 'tokens', 1577836800.9294016, 'dffef8ec5cd52af2a4e04326', '\x6c6f6f702e777269746572', 1, '{"call": "0000000f376c7e78593b", "text": "{\"text\":\"text of day 0\",\"question\":\"\"}"}'),
	(74, '\x6c6f6f70', 'finished', 1577836800.9322226, 'dffef8ec5cd52af2a4e04326', '\x6c6f6f702e777269746572', 1, '{"seconds":0.014310}'),
	(75, '\x6c6f6f70', 'tokens', 1577836800.9608757, '117460263726a5bb3c23d12b', '\x6c6f6f702e7265766965776572', 1, '{"call": "000000101c39765b5c8d", "text": "{\"verdict\":\"revise\",\"score\":9,\"issues\":[{\"severity\":\"major\",\"position\":\"start\",\"description\":\"too vague\"}],\"question\":\"\"}"}'),
	(76, '\x6c6f6f70', 'finished', 1577836800.9673946, '117460263726a5bb3c23d12b', '\x6c6f6f702e7265766965776572', 1, '{"seconds":0.021607}'),
	(77, '\x6c6f6f70', 'progress', 1577836800.978666, '6902bbf7f13be737a8af4b5d', '\x6c6f6f70', 1, '{"text": "Revising (1 of 2)"}'),
	(78, '\x6c6f6f70', 'approval_opened', 1577836800.9841886, 'ef760b957b04ab1f9030f3a1', '\x6c6f6f702e777269746572', 0, '{"approval": "2dcdf4264337d1c52ac95677"}'),
	(79, '\x646562617465', 'submitted', 1577836800.9923031, 'fa69564f3d8fa583e973245f', '\x646562617465', 0, '{}'),
	(92, '\x73747564696f', 'submitted', 1577836801.1011322, 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f', 0, '{}'),
	(96, '\x73747564696f', 'tokens', 1577836801.1173284, '2ad9bc979ef7caa2ca937bde', '\x73747564696f2e777269746572', 1, '{"call": "000000171aacd3ee21ad", "text": "text of day 0"}'),
	(97, '\x73747564696f', 'finished', 1577836801.1224623, '2ad9bc979ef7caa2ca937bde', '\x73747564696f2e777269746572', 1, '{"seconds":0.010155}'),
	(98, '\x73747564696f', 'tokens', 1577836801.129217, '98c4621250fc4a56ffff3cfb', '\x73747564696f2e7265766965776572', 1, '{"call": "00000018e4b81c8e52f9", "text": "{\"verdict\":\"revise\",\"score\":9,\"issues\":[{\"severity\":\"major\",\"position\":\"start\",\"description\":\"too vague\"}],\"question\":\"\"}"}'),
	(99, '\x73747564696f', 'finished', 1577836801.1364787, '98c4621250fc4a56ffff3cfb', '\x73747564696f2e7265766965776572', 1, '{"seconds":0.012231}'),
	(100, '\x73747564696f', 'approval_opened', 1577836801.1382582, '638ae2724f17cb87af5778c1', '\x73747564696f2e656469746f72', 0, '{"approval": "50a19c05f11c5dca3f9288ed"}'),
	(104, '\x73757065727669736f72', 'tokens', 1577836801.2142804, '2e6e2c7fda7531e06f889f66', '\x73757065727669736f722e706c616e6e6572', 1, '{"call": "00000019c3815183f34b", "text": "{\"steps\":[{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":1,\"after\":[],\"role\":\"One\"},{\"goal\":\"text of day 0\",\"done_when\":\"it is done\",\"number\":2,\"after\":[1],\"role\":\"Two\"}]}"}'),
	(105, '\x73757065727669736f72', 'finished', 1577836801.2207944, '2e6e2c7fda7531e06f889f66', '\x73757065727669736f722e706c616e6e6572', 1, '{"seconds":0.024378}'),
	(106, '\x73757065727669736f72', 'amendment_settled', 1577836801.2260716, '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', 0, '{"amendment": "1a2d783dc4736decc0db865", "status": "applied", "reason": ""}'),
	(107, '\x73757065727669736f72', 'tokens', 1577836801.2440302, '220f632c4b7c46864395caf5', '\x4f6e65', 1, '{"call": "0000001a957bea1337d9", "text": "text of day 0"}'),
	(108, '\x73757065727669736f72', 'finished', 1577836801.2544296, '220f632c4b7c46864395caf5', '\x4f6e65', 1, '{"seconds":0.018473}'),
	(109, '\x73757065727669736f72', 'tokens', 1577836801.27349, '23322ba1e3f5fb850846ed46', '\x436865636b6572', 1, '{"call": "0000001b113f5e4081af", "text": "{\"reason\":\"text of day 0\",\"verdict\":\"pass\"}"}'),
	(110, '\x73757065727669736f72', 'finished', 1577836801.2801673, '23322ba1e3f5fb850846ed46', '\x436865636b6572', 1, '{"seconds":0.016019}'),
	(111, '\x73757065727669736f72', 'progress', 1577836801.2838771, '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', 1, '{"text": "Item 3: done"}'),
	(112, '\x73757065727669736f72', 'tokens', 1577836801.3065712, 'c260a7f78838b6807335deaa', '\x73757065727669736f722e6472696674', 1, '{"call": "0000001c6afb750f8508", "text": "{\"reason\":\"text of day 0\",\"relevance\":9}"}'),
	(113, '\x73757065727669736f72', 'finished', 1577836801.309888, 'c260a7f78838b6807335deaa', '\x73757065727669736f722e6472696674', 1, '{"seconds":0.013311}'),
	(114, '\x73757065727669736f72', 'approval_opened', 1577836801.3407056, 'e8a41183865a6a0ba7a12fd6', '\x54776f', 0, '{"approval": "bda5f4f98f99df1b6e038fe4"}');
INSERT INTO stored_schema.messages OVERRIDING SYSTEM VALUE VALUES
	(1, '\x636163686564', '48b333fdb2c7c80c12afc805', '', '48b333fdb2c7c80c12afc805', '\x75736572', '\x416e616c797374', '\x72657175657374', '', '\x', 1577836800.1089752, '', '\x737472', '"write a report on the market for electric cars in Europe in 2023"'),
	(2, '\x636163686564', '18ab57107af57978d049a3fc', '48b333fdb2c7c80c12afc805', '48b333fdb2c7c80c12afc805', '\x416e616c797374', '\x', '\x696e666f726d', '', '\x', 1577836800.2088375, '', '\x4f72646572', '{"item":"analyse on day 0","count":1}'),
	(3, '\x756e7772697474656e', '6ea4d5fb8e2490e33de97e7d', '', '6ea4d5fb8e2490e33de97e7d', '\x75736572', '\x5361766572', '\x72657175657374', '', '\x', 1577836800.030732, '', '\x4f72646572', '{"item":"jam","count":1}'),
	(4, '\x756e7772697474656e', '83ee24f384f0d62793b71efa', '6ea4d5fb8e2490e33de97e7d', '6ea4d5fb8e2490e33de97e7d', '\x5361766572', '\x', '\x696e666f726d', '', '\x', 1577836800.097046, '', '\x4f72646572', '{"item":"jam","count":1}'),
	(5, '\x717565756564', '99d0cec0a35abb4e8aafc0f0', '', '99d0cec0a35abb4e8aafc0f0', '\x75736572', '\x4563686f', '\x72657175657374', '', '\x', 1577836800.1159408, '', '\x737472', '"hello"'),
	(6, '\x61006220f09f988020e6bdaee6b1902027225c', '3c233f60d674f019144516ad', '', '3c233f60d674f019144516ad', '\x75736572', '\x5361766572', '\x72657175657374', '', '\x', 1577836800.1241846, '', '\x4f72646572', '{"item":"a\u0000b 😀 潮汐 ''\"\\","count":1}'),
	(7, '\x61006220f09f988020e6bdaee6b1902027225c', '75fc0b91dd76f5eda08de170', '3c233f60d674f019144516ad', '3c233f60d674f019144516ad', '\x5361766572', '\x', '\x696e666f726d', '', '\x', 1577836800.132247, '', '\x4f72646572', '{"item":"a\u0000b 😀 潮汐 ''\"\\","count":1}'),
	(8, '\x7061727469616c', 'd07a39272995031973984352', '', 'd07a39272995031973984352', '\x75736572', '\x5361766572', '\x72657175657374', '', '\x', 1577836800.1529634, '', '\x4f72646572', '{"item":"tea","count":10}'),
	(9, '\x7061727469616c', 'd47af389bca297581b56d637', 'd07a39272995031973984352', 'd07a39272995031973984352', '\x5361766572', '\x', '\x696e666f726d', '', '\x', 1577836800.1552112, '', '\x4f72646572', '{"item":"tea","count":9}'),
	(10, '\x6661696c6564', '5ad897af55563f3807c9245c', '', '5ad897af55563f3807c9245c', '\x75736572', '\x5061796572', '\x72657175657374', '', '\x', 1577836800.1772964, '', '\x737472', '"pay"'),
	(11, '\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '', '1c5fd93e8c99cce6ca62a17c', '\x75736572', '\x4275796572', '\x72657175657374', '', '\x', 1577836800.2169979, '', '\x4f72646572', '{"item":"tea","count":1}'),
	(12, '\x63616e63656c6c6564', '5a68a69f9fad207687e17fb9', '1c5fd93e8c99cce6ca62a17c', '1c5fd93e8c99cce6ca62a17c', '\x4275796572', '\x', '\x696e666f726d', '', '\x', 1577836800.2186732, '', '\x7475706c655b4f726465722c206c6973745b7374725d5d', '[{"item":"tea","count":1},[]]'),
	(13, '\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '', 'e3a3f446b38e8475977d38d5', '\x75736572', '\x4275796572', '\x72657175657374', '', '\x', 1577836800.2573774, '', '\x4f72646572', '{"item":"tea","count":1}'),
	(14, '\x617070726f76616c', 'da18b7946195f9d5c797c624', 'e3a3f446b38e8475977d38d5', 'e3a3f446b38e8475977d38d5', '\x4275796572', '\x', '\x696e666f726d', '', '\x', 1577836800.2592692, '', '\x7475706c655b4f726465722c206c6973745b7374725d5d', '[{"item":"tea","count":1},[]]'),
	(15, '\x676174686572', 'c8d0f7e1c8ee0ebe803956a7', '', 'c8d0f7e1c8ee0ebe803956a7', '\x75736572', '\x4c656164', '\x72657175657374', '', '\x', 1577836800.2839499, '', '\x737472', '"ask"'),
	(16, '\x676174686572', 'b25c378f798a91903d400365', 'c8d0f7e1c8ee0ebe803956a7', 'b25c378f798a91903d400365', '\x4c656164', '\x4563686f', '\x72657175657374', 'c8d0f7e1c8ee0ebe803956a7', '\x6272616e6368657323312f302f61736b204563686f2331', 1577836800.2861195, '{"constraints":["a\u0000b 😀 潮汐 ''\"\\"]}', '\x737472', '"quick"'),
	(17, '\x676174686572', 'e749677d74e03cd475c002bc', 'c8d0f7e1c8ee0ebe803956a7', 'e749677d74e03cd475c002bc', '\x4c656164', '\x4563686f', '\x72657175657374', 'c8d0f7e1c8ee0ebe803956a7', '\x6272616e6368657323312f312f61736b204563686f2331', 1577836800.2861195, '{"constraints":["a\u0000b 😀 潮汐 ''\"\\"]}', '\x737472', '"slow"'),
	(18, '\x736c656570', '8ed6f7498f7a58ba23a0dcfc', '', '8ed6f7498f7a58ba23a0dcfc', '\x75736572', '\x436f756e746572', '\x72657175657374', '', '\x', 1577836800.33414, '', '\x696e74', '1'),
	(19, '\x736c656570', 'fbbc77397afacb791ed5f601', '8ed6f7498f7a58ba23a0dcfc', '8ed6f7498f7a58ba23a0dcfc', '\x436f756e746572', '\x436f756e746572', '\x616761696e', '', '\x', 1577836800.3486705, '', '\x696e74', '2'),
	(20, '\x746f6f6c', 'c7f25b801e678bb0050bd95c', '', 'c7f25b801e678bb0050bd95c', '\x75736572', '\x436c65726b', '\x72657175657374', '', '\x', 1577836800.3650584, '', '\x737472', '"Refund my tea."'),
	(21, '\x637574206f6666', 'ea8350df3a5d9be8ad0d27ea', '', 'ea8350df3a5d9be8ad0d27ea', '\x75736572', '\x53656e646572', '\x72657175657374', '', '\x', 1577836800.4239466, '', '\x737472', '"send"'),
	(22, '\x706970656c696e65', '7e2c7111e73c94e20d30688c', '', '7e2c7111e73c94e20d30688c', '\x75736572', '\x706970656c696e65', '\x72657175657374', '', '\x', 1577836800.429038, '', '\x737472', '"tides"'),
	(23, '\x706970656c696e65', 'ce851c50fbfeb97ff3f071eb', '7e2c7111e73c94e20d30688c', 'ce851c50fbfeb97ff3f071eb', '\x706970656c696e65', '\x4f6e65', '\x72657175657374', '7e2c7111e73c94e20d30688c', '\x61736b204f6e652331', 1577836800.43331, '', '\x737472', '"tides"'),
	(24, '\x706970656c696e65', 'dc7e30d108961923c1a44cce', '7e2c7111e73c94e20d30688c', 'dc7e30d108961923c1a44cce', '\x706970656c696e65', '\x54776f', '\x72657175657374', '7e2c7111e73c94e20d30688c', '\x61736b2054776f2331', 1577836800.4559155, '', '\x737472', '"text of day 0"'),
	(25, '\x747269616765', '204315d88e3ad5644f923394', '', '204315d88e3ad5644f923394', '\x75736572', '\x747269616765', '\x72657175657374', '', '\x', 1577836800.4799857, '', '\x737472', '"tides"'),
	(26, '\x747269616765', '43c306eff90251e08b57e64c', '204315d88e3ad5644f923394', '43c306eff90251e08b57e64c', '\x747269616765', '\x7472696167652e636c6173736966696572', '\x72657175657374', '204315d88e3ad5644f923394', '\x61736b207472696167652e636c61737369666965722331', 1577836800.484513, '', '\x737472', '"tides"'),
	(27, '\x747269616765', '410402a82759d13afa525313', '204315d88e3ad5644f923394', '410402a82759d13afa525313', '\x747269616765', '\x4f6e65', '\x72657175657374', '204315d88e3ad5644f923394', '\x61736b204f6e652331', 1577836800.5201766, '', '\x737472', '"tides"'),
	(28, '\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '', '5caf1e61fa5ca049c2f74010', '\x75736572', '\x73757065727669736f72', '\x72657175657374', '', '\x', 1577836800.5438917, '', '\x737472', '"tides"'),
	(29, '\x73757065727669736f72', 'b0fd96b0acbdfdebe739429d', '5caf1e61fa5ca049c2f74010', 'b0fd96b0acbdfdebe739429d', '\x73757065727669736f72', '\x73757065727669736f722e706c616e6e6572', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e706c616e6e65722331', 1577836800.5571795, '', '\x506c616e52657175657374', '{"request":"tides","plan":{"team":"supervisor","roles":{"One":"(One) Begin.","Two":"(Two) Finish."},"items":{},"status":{},"results":{},"requirements":[]},"requirement":"","drift":""}'),
	(30, '\x73757065727669736f72', '00dc27cccc5bfe5dd2a60be5', '5caf1e61fa5ca049c2f74010', '00dc27cccc5bfe5dd2a60be5', '\x73757065727669736f72', '\x4f6e65', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f312f61736b204f6e652331', 1577836800.5949187, '', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"'),
	(31, '\x73757065727669736f72', '2bb9b12452c6b348f10e8dac', '5caf1e61fa5ca049c2f74010', '2bb9b12452c6b348f10e8dac', '\x73757065727669736f72', '\x436865636b6572', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f312f61736b20436865636b65722331', 1577836800.63863, '', '\x5375626d697373696f6e', '{"request":"Do only this step: text of day 0\nCriteria:\n- it is done","draft":"text of day 0"}'),
	(32, '\x73757065727669736f72', '91cacba21446d18743f7fd4b', '5caf1e61fa5ca049c2f74010', '91cacba21446d18743f7fd4b', '\x73757065727669736f72', '\x73757065727669736f722e6472696674', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e64726966742331', 1577836800.6650748, '', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(33, '\x73757065727669736f72', 'f21a2c74a06cf7c4311efb89', '5caf1e61fa5ca049c2f74010', '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', '\x', '\x696e666f726d', '', '\x', 1577836800.6998534, '', '\x4f7574636f6d65', '{"answer":"text of day 0","results":[{"item_id":"1","status":"done","summary":"text of day 0","data_ref":null}],"not_covered":["text of day 0"],"verification":null}'),
	(34, '\x73757065727669736f72', '8bbb09edb3d491186d6687e7', '5caf1e61fa5ca049c2f74010', '8bbb09edb3d491186d6687e7', '\x73757065727669736f72', '\x54776f', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f322f61736b2054776f2331', 1577836800.705052, '', '\x737472', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"'),
	(35, '\x7665726966696572', 'f311a52c446bc4524a4c630f', '', 'f311a52c446bc4524a4c630f', '\x75736572', '\x73757065727669736f72', '\x72657175657374', '', '\x', 1577836800.7290108, '', '\x737472', '"tides"'),
	(36, '\x7665726966696572', 'c16c83f00cf31d769408b1cb', 'f311a52c446bc4524a4c630f', 'c16c83f00cf31d769408b1cb', '\x73757065727669736f72', '\x73757065727669736f722e706c616e6e6572', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e706c616e6e65722331', 1577836800.7371848, '', '\x506c616e52657175657374', '{"request":"tides","plan":{"team":"supervisor","roles":{"One":"(One) Begin.","Two":"(Two) Finish."},"items":{},"status":{},"results":{},"requirements":[]},"requirement":"","drift":""}'),
	(37, '\x7665726966696572', 'aef37d197891e01d83558966', 'f311a52c446bc4524a4c630f', 'aef37d197891e01d83558966', '\x73757065727669736f72', '\x4f6e65', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f312f61736b204f6e652331', 1577836800.766135, '', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"'),
	(47, '\x6c6f6f70', 'dffef8ec5cd52af2a4e04326', '6902bbf7f13be737a8af4b5d', 'dffef8ec5cd52af2a4e04326', '\x6c6f6f70', '\x6c6f6f702e777269746572', '\x72657175657374', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e7772697465722331', 1577836800.9150374, '', '\x737472', '"tides"'),
	(38, '\x7665726966696572', '68a08dd9801101cdd71a886c', 'f311a52c446bc4524a4c630f', '68a08dd9801101cdd71a886c', '\x73757065727669736f72', '\x436865636b6572', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f312f61736b20436865636b65722331', 1577836800.79133, '', '\x5375626d697373696f6e', '{"request":"Do only this step: text of day 0\nCriteria:\n- it is done","draft":"text of day 0"}'),
	(39, '\x7665726966696572', 'a4cb199aebef4de943be6931', 'f311a52c446bc4524a4c630f', 'a4cb199aebef4de943be6931', '\x73757065727669736f72', '\x73757065727669736f722e6472696674', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e64726966742331', 1577836800.8128393, '', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(40, '\x7665726966696572', '5270de16d6f98d301bb7f1a6', 'f311a52c446bc4524a4c630f', 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', '\x', '\x696e666f726d', '', '\x', 1577836800.834295, '', '\x4f7574636f6d65', '{"answer":"text of day 0","results":[{"item_id":"1","status":"done","summary":"text of day 0","data_ref":null}],"not_covered":["text of day 0"],"verification":null}'),
	(41, '\x7665726966696572', '266421a81c6e7da5325dd0b4', 'f311a52c446bc4524a4c630f', '266421a81c6e7da5325dd0b4', '\x73757065727669736f72', '\x54776f', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f322f61736b2054776f2331', 1577836800.8422744, '', '\x737472', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"'),
	(42, '\x7665726966696572', 'b0d9f90d269753f4a3dedd23', 'f311a52c446bc4524a4c630f', 'b0d9f90d269753f4a3dedd23', '\x73757065727669736f72', '\x436865636b6572', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f322f61736b20436865636b65722331', 1577836800.8616982, '', '\x5375626d697373696f6e', '{"request":"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done","draft":"text of day 0"}'),
	(43, '\x7665726966696572', 'a1f2f4cb5b3465274d6ec989', 'f311a52c446bc4524a4c630f', 'a1f2f4cb5b3465274d6ec989', '\x73757065727669736f72', '\x73757065727669736f722e6472696674', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e64726966742332', 1577836800.8795712, '', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(44, '\x7665726966696572', '520aeae2cb4fe04b57fe388d', 'f311a52c446bc4524a4c630f', 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', '\x', '\x696e666f726d', '', '\x', 1577836800.8910823, '', '\x4f7574636f6d65', '{"answer":"text of day 0","results":[{"item_id":"1","status":"done","summary":"text of day 0","data_ref":null},{"item_id":"2","status":"done","summary":"text of day 0","data_ref":null}],"not_covered":[],"verification":null}'),
	(45, '\x7665726966696572', '55859d874112880f090ca007', 'f311a52c446bc4524a4c630f', '55859d874112880f090ca007', '\x73757065727669736f72', '\x5665726966696572', '\x72657175657374', 'f311a52c446bc4524a4c630f', '\x61736b2056657269666965722331', 1577836800.899217, '', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(46, '\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '', '6902bbf7f13be737a8af4b5d', '\x75736572', '\x6c6f6f70', '\x72657175657374', '', '\x', 1577836800.9132967, '', '\x737472', '"tides"'),
	(52, '\x646562617465', '29a5700aa556c2206f82707d', 'fa69564f3d8fa583e973245f', '29a5700aa556c2206f82707d', '\x646562617465', '\x416e6e', '\x6172677565', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323312f302f61736b20416e6e2331', 1577836800.9997907, '', '\x466c6f6f72', '{"question":"tides","positions":{},"focus":"","proposals":[]}'),
	(53, '\x646562617465', '6fbcff188cd38d33c58277c5', 'fa69564f3d8fa583e973245f', '6fbcff188cd38d33c58277c5', '\x646562617465', '\x426f', '\x6172677565', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323312f312f61736b20426f2331', 1577836800.9997907, '', '\x466c6f6f72', '{"question":"tides","positions":{},"focus":"","proposals":[]}'),
	(54, '\x646562617465', '6bd3c4aee71ddbd5fb7aa774', 'fa69564f3d8fa583e973245f', '6bd3c4aee71ddbd5fb7aa774', '\x646562617465', '\x6465626174652e6d6f64657261746f72', '\x72756c65', 'fa69564f3d8fa583e973245f', '\x61736b206465626174652e6d6f64657261746f722331', 1577836801.0289996, '', '\x466c6f6f72', '{"question":"tides","positions":{"Ann":{"conclusion":"text of day 0","reason":"text of day 0"},"Bo":{"conclusion":"text of day 0","reason":"text of day 0"}},"focus":"","proposals":[]}'),
	(55, '\x646562617465', 'ee727a41d21523fbe1fb3cc3', 'fa69564f3d8fa583e973245f', 'ee727a41d21523fbe1fb3cc3', '\x646562617465', '\x416e6e', '\x636c6f7365', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323322f302f61736b20416e6e2331', 1577836801.0462599, '', '\x466c6f6f72', '{"question":"tides","positions":{"Ann":{"conclusion":"text of day 0","reason":"text of day 0"},"Bo":{"conclusion":"text of day 0","reason":"text of day 0"}},"focus":"","proposals":[]}'),
	(56, '\x646562617465', 'ed6b13c421433ea26ea1bce2', 'fa69564f3d8fa583e973245f', 'ed6b13c421433ea26ea1bce2', '\x646562617465', '\x426f', '\x636c6f7365', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323322f312f61736b20426f2331', 1577836801.0462599, '', '\x466c6f6f72', '{"question":"tides","positions":{"Ann":{"conclusion":"text of day 0","reason":"text of day 0"},"Bo":{"conclusion":"text of day 0","reason":"text of day 0"}},"focus":"","proposals":[]}'),
	(57, '\x646562617465', '187fccd084d9b8921f32e518', 'fa69564f3d8fa583e973245f', '187fccd084d9b8921f32e518', '\x646562617465', '\x6465626174652e6d6f64657261746f72', '\x6d65726765', 'fa69564f3d8fa583e973245f', '\x61736b206465626174652e6d6f64657261746f722332', 1577836801.068949, '', '\x466c6f6f72', '{"question":"tides","positions":{"Ann":{"conclusion":"text of day 0","reason":"text of day 0"},"Bo":{"conclusion":"text of day 0","reason":"text of day 0"}},"focus":"","proposals":[]}'),
	(59, '\x73747564696f', 'fa00baacc7b236e329ee7e85', 'f2cc4bdde81bd67ff9c6c414', 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f', '\x73747564696f2e656469746f72', '\x7069746368', '', '\x', 1577836801.1030424, '', '\x5069746368', '{"request":"tides","revisions":2}'),
	(60, '\x73747564696f', '2ad9bc979ef7caa2ca937bde', 'fa00baacc7b236e329ee7e85', 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f2e656469746f72', '\x73747564696f2e777269746572', '\x7772697465', '', '\x', 1577836801.1108086, '', '\x4f72646572', '{"pitch":{"request":"tides","revisions":2},"brief":{"topic":"text of day 0","outline":["moon"],"style_rules":[]},"round":0,"text_ref":"","review":null}'),
	(48, '\x6c6f6f70', '117460263726a5bb3c23d12b', '6902bbf7f13be737a8af4b5d', '117460263726a5bb3c23d12b', '\x6c6f6f70', '\x6c6f6f702e7265766965776572', '\x726576696577', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e72657669657765722331', 1577836800.9348862, '', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(49, '\x6c6f6f70', 'fd61fcf5800bbe3536c84219', '6902bbf7f13be737a8af4b5d', '6902bbf7f13be737a8af4b5d', '\x6c6f6f70', '\x', '\x696e666f726d', '', '\x', 1577836800.9767833, '', '\x737472', '"text of day 0"'),
	(50, '\x6c6f6f70', 'ef760b957b04ab1f9030f3a1', '6902bbf7f13be737a8af4b5d', 'ef760b957b04ab1f9030f3a1', '\x6c6f6f70', '\x6c6f6f702e777269746572', '\x726576697365', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e7772697465722332', 1577836800.9789803, '', '\x5265766973696f6e', '{"request":"tides","draft":"text of day 0","issues":[{"severity":"major","position":"start","description":"too vague"}]}'),
	(51, '\x646562617465', 'fa69564f3d8fa583e973245f', '', 'fa69564f3d8fa583e973245f', '\x75736572', '\x646562617465', '\x72657175657374', '', '\x', 1577836800.9923031, '', '\x737472', '"tides"'),
	(58, '\x73747564696f', 'f2cc4bdde81bd67ff9c6c414', '', 'f2cc4bdde81bd67ff9c6c414', '\x75736572', '\x73747564696f', '\x72657175657374', '', '\x', 1577836801.1011322, '', '\x737472', '"tides"'),
	(61, '\x73747564696f', '98c4621250fc4a56ffff3cfb', '2ad9bc979ef7caa2ca937bde', 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f2e777269746572', '\x73747564696f2e7265766965776572', '\x726576696577', '', '\x', 1577836801.1225295, '', '\x4d616e75736372697074', '{"order":{"pitch":{"request":"tides","revisions":2},"brief":{"topic":"text of day 0","outline":["moon"],"style_rules":[]},"round":0,"text_ref":"","review":null},"text":"text of day 0"}'),
	(62, '\x73747564696f', '638ae2724f17cb87af5778c1', '98c4621250fc4a56ffff3cfb', 'f2cc4bdde81bd67ff9c6c414', '\x73747564696f2e7265766965776572', '\x73747564696f2e656469746f72', '\x7265706f7274', '', '\x', 1577836801.136555, '', '\x4173736573736d656e74', '{"order":{"pitch":{"request":"tides","revisions":2},"brief":{"topic":"text of day 0","outline":["moon"],"style_rules":[]},"round":0,"text_ref":"","review":null},"text_ref":"manuscript#cb5930a5c767","review":{"verdict":"revise","score":0.9,"issues":[{"severity":"major","position":"start","description":"too vague"}]}}'),
	(63, '\x73757065727669736f72', '2e6e2c7fda7531e06f889f66', '5caf1e61fa5ca049c2f74010', '2e6e2c7fda7531e06f889f66', '\x73757065727669736f72', '\x73757065727669736f722e706c616e6e6572', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e706c616e6e65722332', 1577836801.193878, '', '\x506c616e52657175657374', '{"request":"tides","plan":{"team":"supervisor","roles":{"One":"(One) Begin.","Two":"(Two) Finish."},"items":{"1":{"id":"1","goal":"text of day 0","role":"One","dependencies":[],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2},"2":{"id":"2","goal":"text of day 0","role":"Two","dependencies":["1"],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2}},"status":{"1":"done","2":"running"},"results":{"1":{"item_id":"1","status":"done","summary":"text of day 0","data_ref":null}},"requirements":[]},"requirement":"Be brief.","drift":""}'),
	(64, '\x73757065727669736f72', '220f632c4b7c46864395caf5', '5caf1e61fa5ca049c2f74010', '220f632c4b7c46864395caf5', '\x73757065727669736f72', '\x4f6e65', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f342f61736b204f6e652331', 1577836801.2291288, '{"constraints":["Be brief."]}', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"'),
	(65, '\x73757065727669736f72', '23322ba1e3f5fb850846ed46', '5caf1e61fa5ca049c2f74010', '23322ba1e3f5fb850846ed46', '\x73757065727669736f72', '\x436865636b6572', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f342f61736b20436865636b65722331', 1577836801.2603068, '{"constraints":["Be brief."]}', '\x5375626d697373696f6e', '{"request":"Do only this step: text of day 0\nCriteria:\n- it is done","draft":"text of day 0"}'),
	(66, '\x73757065727669736f72', 'c260a7f78838b6807335deaa', '5caf1e61fa5ca049c2f74010', 'c260a7f78838b6807335deaa', '\x73757065727669736f72', '\x73757065727669736f722e6472696674', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e64726966742332', 1577836801.2841098, '{"constraints":["Be brief."]}', '\x5375626d697373696f6e', '{"request":"tides","draft":"text of day 0"}'),
	(67, '\x73757065727669736f72', '50b5ec4aa94c3bb252394809', '5caf1e61fa5ca049c2f74010', '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', '\x', '\x696e666f726d', '', '\x', 1577836801.329113, '', '\x4f7574636f6d65', '{"answer":"text of day 0\n\ntext of day 0","results":[{"item_id":"1","status":"done","summary":"text of day 0","data_ref":null},{"item_id":"3","status":"done","summary":"text of day 0","data_ref":null}],"not_covered":["text of day 0","text of day 0"],"verification":null}'),
	(68, '\x73757065727669736f72', 'e8a41183865a6a0ba7a12fd6', '5caf1e61fa5ca049c2f74010', 'e8a41183865a6a0ba7a12fd6', '\x73757065727669736f72', '\x54776f', '\x72657175657374', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f352f61736b2054776f2331', 1577836801.3319645, '{"constraints":["Be brief."]}', '\x737472', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"');
INSERT INTO stored_schema.model_calls VALUES
	('\x746f6f6c', '00000000e147e933d207', 'c7f25b801e678bb0050bd95c', '\x436c65726b', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.3724248, 0.0002469430000928696, 112, 10, 0.000132),
	('\x746f6f6c', '00000001e05fdb5adeb4', 'c7f25b801e678bb0050bd95c', '\x436c65726b', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.3965507, 0.00019461500050965697, 162, 10, 0.000182),
	('\x706970656c696e65', '000000021a9dcea4caed', 'ce851c50fbfeb97ff3f071eb', '\x4f6e65', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.441552, 0.00018317299873160664, 29, 4, 3.7e-05),
	('\x747269616765', '00000003a7e7af7ee462', '43c306eff90251e08b57e64c', '\x7472696167652e636c6173736966696572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.4929304, 0.0002342490006412845, 111, 5, 0.000121),
	('\x73757065727669736f72', '000000044f90ecc516eb', 'b0fd96b0acbdfdebe739429d', '\x73757065727669736f722e706c616e6e6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.5625772, 0.00028857200049969833, 244, 46, 0.000336),
	('\x73757065727669736f72', '000000056b6ed8ca0983', '00dc27cccc5bfe5dd2a60be5', '\x4f6e65', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.6131282, 0.00021930100047029555, 45, 4, 5.3e-05),
	('\x73757065727669736f72', '00000006100bb84c7398', '2bb9b12452c6b348f10e8dac', '\x436865636b6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.6446764, 0.00022985100076766685, 148, 11, 0.00017),
	('\x73757065727669736f72', '000000076141a9d959a9', '91cacba21446d18743f7fd4b', '\x73757065727669736f722e6472696674', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.6736438, 0.00020151800163148437, 133, 10, 0.000153),
	('\x7665726966696572', '000000084285091fb022', 'c16c83f00cf31d769408b1cb', '\x73757065727669736f722e706c616e6e6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.7511475, 0.0002604179990157718, 245, 46, 0.000337),
	('\x7665726966696572', '00000009fc81e5ff08d8', 'aef37d197891e01d83558966', '\x4f6e65', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.7753143, 0.00021263900089252274, 47, 4, 5.5e-05),
	('\x7665726966696572', '0000000a69a087b6efb6', '68a08dd9801101cdd71a886c', '\x436865636b6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.7965643, 0.0002396889994997764, 150, 11, 0.000172),
	('\x7665726966696572', '0000000bfbc3840d47c9', 'a4cb199aebef4de943be6931', '\x73757065727669736f722e6472696674', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.8164024, 0.000212077000469435, 134, 10, 0.000154),
	('\x7665726966696572', '0000000cb8fb813da1d4', '266421a81c6e7da5325dd0b4', '\x54776f', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.8464699, 0.00021730699882027693, 58, 4, 6.6e-05),
	('\x7665726966696572', '0000000de792616e5740', 'b0d9f90d269753f4a3dedd23', '\x436865636b6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.864875, 0.00019926399909309112, 161, 11, 0.000183),
	('\x7665726966696572', '0000000ee20b56ea76c2', 'a1f2f4cb5b3465274d6ec989', '\x73757065727669736f722e6472696674', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.8830674, 0.0002200620001531206, 134, 10, 0.000154),
	('\x6c6f6f70', '0000000f376c7e78593b', 'dffef8ec5cd52af2a4e04326', '\x6c6f6f702e777269746572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.9183836, 0.0002238590004708385, 113, 10, 0.000133),
	('\x6c6f6f70', '000000101c39765b5c8d', '117460263726a5bb3c23d12b', '\x6c6f6f702e7265766965776572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836800.9482827, 0.0002499689999240218, 288, 31, 0.00035),
	('\x646562617465', '00000011026f46416488', '29a5700aa556c2206f82707d', '\x416e6e', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.004549, 0.0002697649997571716, 134, 14, 0.000162),
	('\x646562617465', '00000012412881d2ab62', '6fbcff188cd38d33c58277c5', '\x426f', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.004549, 0.00013349099936021958, 134, 14, 0.000162),
	('\x646562617465', '00000013feb475701b12', '6bd3c4aee71ddbd5fb7aa774', '\x6465626174652e6d6f64657261746f72', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.0317893, 0.00026830299975699745, 168, 10, 0.000188),
	('\x646562617465', '00000014ea472b50c8b9', 'ee727a41d21523fbe1fb3cc3', '\x416e6e', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.053265, 0.00018525800078350585, 139, 14, 0.000167),
	('\x646562617465', '0000001592e01e41c67a', 'ed6b13c421433ea26ea1bce2', '\x426f', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.053265, 0.00010768199899757747, 139, 14, 0.000167),
	('\x73747564696f', '00000016f8eb23ae217d', 'fa00baacc7b236e329ee7e85', '\x73747564696f2e656469746f72', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.1057253, 0.00018793300114339218, 157, 16, 0.000189),
	('\x73747564696f', '000000171aacd3ee21ad', '2ad9bc979ef7caa2ca937bde', '\x73747564696f2e777269746572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.1125996, 0.0002301719996467, 68, 4, 7.6e-05),
	('\x73747564696f', '00000018e4b81c8e52f9', '98c4621250fc4a56ffff3cfb', '\x73747564696f2e7265766965776572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.1246045, 0.00025524900047457777, 277, 31, 0.000339),
	('\x73757065727669736f72', '00000019c3815183f34b', '2e6e2c7fda7531e06f889f66', '\x73757065727669736f722e706c616e6e6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.1994886, 0.00030296800105134025, 285, 46, 0.000377),
	('\x73757065727669736f72', '0000001a957bea1337d9', '220f632c4b7c46864395caf5', '\x4f6e65', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.23631, 0.00019898299979104195, 49, 4, 5.7e-05),
	('\x73757065727669736f72', '0000001b113f5e4081af', '23322ba1e3f5fb850846ed46', '\x436865636b6572', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.264509, 0.0002496880006219726, 152, 11, 0.000174),
	('\x73757065727669736f72', '0000001c6afb750f8508', 'c260a7f78838b6807335deaa', '\x73757065727669736f722e6472696674', 'f7c965ae43db4190', 1, '\x73637269707465643a7363726970746564', 'answer', 'reported', 1577836801.2972274, 0.00031083300018508453, 136, 10, 0.000156);
INSERT INTO stored_schema.outbox VALUES
	('\x756e7772697474656e', '\x73686f70', 1577836800.097046);
INSERT INTO stored_schema.queue VALUES
	('\x717565756564', '99d0cec0a35abb4e8aafc0f0', '\x4563686f', 'ready', 1577836800.1159408, 0, '', 0, 0, 0, '', 0, 0, 0, 0, '\x', ''),
	('\x6661696c6564', '5ad897af55563f3807c9245c', '\x5061796572', 'dead', 1577836800.1772964, 3, 'f7c965ae43db4190', 0, 0, 0, '', 0, 1, 0, 0, '\x31', '{"text":"Payer failed: a\u0000b 😀 潮汐 ''\"\\ 599c2358166bd8f6548c356d","kind":"","limit":false,"message":"5ad897af55563f3807c9245c","blame":["pay#1"]}'),
	('\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x436c65726b', 'parked', 1577836800.3650584, 7, 'f7c965ae43db4190', 0, 0, 0, '', 0, 0, 0, 0.03933347499878437, '\x31', ''),
	('\x637574206f6666', 'ea8350df3a5d9be8ad0d27ea', '\x53656e646572', 'running', 1577836800.4239466, 2, 'f7c965ae43db4190', 0, 0, 0, '', 0, 0, 0, 0, '\x31', ''),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x4275796572', 'parked', 1577836800.2573774, 5, 'f7c965ae43db4190', 0, 0, 0, '', 0, 0, 0, 0.014259667999795056, '\x31', ''),
	('\x676174686572', 'e749677d74e03cd475c002bc', '\x4563686f', 'parked', 1577836801.2861195, 2, 'f7c965ae43db4190', 0, 0, 1, 'eeef2d0VĀ', 0, 0, 0, 0.00013234800098871347, '\x31', ''),
	('\x676174686572', 'c8d0f7e1c8ee0ebe803956a7', '\x4c656164', 'parked', 1577836800.2839499, 4, 'f7c965ae43db4190', 0, 0, 0, '', 1, 0, 0, 0.008596049001425854, '\x31', ''),
	('\x736c656570', 'fbbc77397afacb791ed5f601', '\x436f756e746572', 'parked', 1577836800.3486705, 3, 'f7c965ae43db4190', 1577923200.3563914, 2, 0, '755c3d5Vą', 0, 0, 0, 0.004256030999385985, '\x31', ''),
	('\x73757065727669736f72', '8bbb09edb3d491186d6687e7', '\x54776f', 'parked', 1577836801.705052, 2, 'f7c965ae43db4190', 0, 0, 1, '7d9b870Vď', 0, 0, 0, 0.00019391299974813592, '\x31', ''),
	('\x706970656c696e65', '7e2c7111e73c94e20d30688c', '\x706970656c696e65', 'parked', 1577836800.429038, 4, 'f7c965ae43db4190', 0, 0, 0, '', 1, 0, 0, 0.00037928199890302494, '\x31', ''),
	('\x706970656c696e65', 'dc7e30d108961923c1a44cce', '\x54776f', 'parked', 1577836800.4559155, 2, 'f7c965ae43db4190', 0, 0, 0, 'a990422Vď', 0, 0, 0, 0.00014573299995390698, '\x31', ''),
	('\x747269616765', '204315d88e3ad5644f923394', '\x747269616765', 'parked', 1577836800.4799857, 4, 'f7c965ae43db4190', 0, 0, 0, '', 1, 0, 0, 0.0003816349999397062, '\x31', ''),
	('\x747269616765', '410402a82759d13afa525313', '\x4f6e65', 'parked', 1577836800.5201766, 2, 'f7c965ae43db4190', 0, 0, 0, '8fb581dVĎ', 0, 0, 0, 0.00014515300063067116, '\x31', ''),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x73757065727669736f72', 'parked', 1577836800.7290108, 23, 'f7c965ae43db4190', 0, 0, 0, '', 8, 0, 0, 0.031309990998124704, '\x31', ''),
	('\x7665726966696572', '55859d874112880f090ca007', '\x5665726966696572', 'parked', 1577836800.899217, 2, 'f7c965ae43db4190', 0, 0, 0, 'e27173aVĔ', 0, 0, 0, 0.00019622800027718768, '\x31', ''),
	('\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '\x6c6f6f70', 'parked', 1577836800.9132967, 7, 'f7c965ae43db4190', 0, 0, 0, '', 2, 0, 0, 0.002852599001926137, '\x31', ''),
	('\x6c6f6f70', 'ef760b957b04ab1f9030f3a1', '\x6c6f6f702e777269746572', 'parked', 1577836800.9789803, 2, 'f7c965ae43db4190', 0, 0, 0, '4a1dd7dVĕ', 0, 0, 0, 0.00019979399985459168, '\x31', ''),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x646562617465', 'parked', 1577836800.9923031, 9, 'f7c965ae43db4190', 0, 0, 0, '', 3, 0, 0, 0.007259423000505194, '\x31', ''),
	('\x646562617465', '187fccd084d9b8921f32e518', '\x6465626174652e6d6f64657261746f72', 'parked', 1577836801.068949, 2, 'f7c965ae43db4190', 0, 0, 0, '82c73beVė', 0, 0, 0, 0.0001529969995317515, '\x31', ''),
	('\x73747564696f', '638ae2724f17cb87af5778c1', '\x73747564696f2e656469746f72', 'parked', 1577836801.136555, 2, 'f7c965ae43db4190', 0, 0, 0, '1f2f9f8VĚc3646d8Vě85fdf3fVĜ66c21d9VĚ', 0, 0, 0, 0.00016415800018876325, '\x31', ''),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x4275796572', 'stopped', 1577836800.2169979, 6, 'f7c965ae43db4190', 0, 0, 0, '', 0, 0, 0, 0.01535237800089817, '\x31', ''),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x73757065727669736f72', 'parked', 1577836800.5438917, 26, 'f7c965ae43db4190', 0, 0, 0, '', 9, 0, 0, 0.05346410200036189, '\x31', ''),
	('\x73757065727669736f72', 'e8a41183865a6a0ba7a12fd6', '\x54776f', 'parked', 1577836803.3319645, 2, 'f7c965ae43db4190', 0, 0, 2, '7d9b870Vď', 0, 0, 0, 0.0002443980010866653, '\x31', '');
INSERT INTO stored_schema.reusable VALUES
	('\x636163686564', 'ab0e37f017215ead4c0886d1', 'bc0a194a465bada189fe1a7d', 1577836800.1928592, '"write a report on the market for electric cars in Europe in 2023"');
INSERT INTO stored_schema.states VALUES
	('\x736c656570', '\x436f756e746572', '{"seen":["count 1 on day 0"]}');
INSERT INTO stored_schema.steps VALUES
	('\x636163686564', '48b333fdb2c7c80c12afc805', '\x63616368652331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.1928592, 0, '\x', '\x4e6f6e6554797065', 'null', 'null'),
	('\x636163686564', '48b333fdb2c7c80c12afc805', '\x616e616c7973652331', 'done', '731c776fbb97a24366edc3ff', '', 0, 1577836800.2073643, 0, '\x', '\x', '["analyse"]', '"analyse on day 0"'),
	('\x6661696c6564', '5ad897af55563f3807c9245c', '\x7265667573652331', 'failed', '5feb596270186253f9f617f0', '', 0, 1577836800.1809628, 0, '\x', '\x', '[]', '{"text":"refuse on day 0","kind":"agency.errors.GateError","limit":false,"message":"","blame":[]}'),
	('\x6661696c6564', '5ad897af55563f3807c9245c', '\x726573657276652331', 'done', 'd38181c3fbf94abcca5a5db5', '', 0, 1577836800.1809628, 0, '\x', '\x', '["reserve"]', '"reserve on day 0"'),
	('\x6661696c6564', '5ad897af55563f3807c9245c', '\x7061792331', 'failed', '5feb596270186253f9f617f0', '', 0, 1577836800.1968622, 0, '\x', '\x', '[]', '{"text":"a\u0000b 😀 潮汐 ''\"\\ 599c2358166bd8f6548c356d","kind":"agency.errors.PermanentError","limit":false,"message":"","blame":[]}'),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x6f666665722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.2186732, 0, '\x', '\x', 'null', 'null'),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x70726963652331', 'done', '0217877bc9a8cb140b27e3a3', '', 0, 1577836800.2254646, 0, '\x', '\x', '["cancelled: price", "quote#c6577e664149", "a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\", null, true, 1180591620717411303424, 0.1, "_w==", [1, 2], ["a", "b"], {"2": [], "z": 1}, {"item": "tea"}, {"name": "Rome"}, "large", "2020-01-01T00:00:00Z', '"cancelled: price on day 0"'),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x73746f636b403230323032316636343564323338366466323234623835312331', 'done', '202021f645d2386df224b851', '', 0, 1577836800.2276475, 0, '\x', '\x', '["cancelled: stock 1"]', '"cancelled: stock 1 on day 0"'),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x73746f636b403366313431333439336563623063636338313263306639662331', 'done', '3f1413493ecb0ccc812c0f9f', '', 0, 1577836800.2276475, 0, '\x', '\x', '["cancelled: stock 2"]', '"cancelled: stock 2 on day 0"'),
	('\x63616e63656c6c6564', '1c5fd93e8c99cce6ca62a17c', '\x617070726f76652331', 'pending', '0f20f2a18240e64219b019cf', 'eea4ad915910e6aabab1d611', 0, 1577836800.233895, 0, '\x', '\x', '{"count": 1, "item": "tea"}', ''),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x6f666665722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.2592692, 0, '\x', '\x', 'null', 'null'),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x70726963652331', 'done', 'adabd0a1cc4d5263c5aa3b48', '', 0, 1577836800.2658746, 0, '\x', '\x', '["approval: price", "quote#ec203d936a57", "a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\", null, true, 1180591620717411303424, 0.1, "_w==", [1, 2], ["a", "b"], {"2": [], "z": 1}, {"item": "tea"}, {"name": "Rome"}, "large", "2020-01-01T00:00:00Z"', '"approval: price on day 0"'),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x73746f636b403665636634613930326663386362363936633566623364392331', 'done', '6ecf4a902fc8cb696c5fb3d9', '', 0, 1577836800.2679079, 0, '\x', '\x', '["approval: stock 1"]', '"approval: stock 1 on day 0"'),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x73746f636b403562633066626536393737366532393666666231616237312331', 'done', '5bc0fbe69776e296ffb1ab71', '', 0, 1577836800.2679079, 0, '\x', '\x', '["approval: stock 2"]', '"approval: stock 2 on day 0"'),
	('\x617070726f76616c', 'e3a3f446b38e8475977d38d5', '\x617070726f76652331', 'pending', '0f20f2a18240e64219b019cf', 'd25a75c795d6996e52c172ba', 0, 1577836800.2733638, 0, '\x', '\x', '{"count": 1, "item": "tea"}', ''),
	('\x676174686572', 'c8d0f7e1c8ee0ebe803956a7', '\x6272616e6368657323312f312f61736b204563686f2331', 'pending', '425aed20d1f51e4047995fe1', 'e749677d74e03cd475c002bc', 0, 1577836800.2861195, 0, '\x', '\x', '"slow"', ''),
	('\x676174686572', 'b25c378f798a91903d400365', '\x6563686f2331', 'done', 'ac8e958e5839c05f77c3f59c', '', 0, 1577836800.2965822, 0, '\x', '\x', '["gather: quick"]', '"gather: quick on day 0"'),
	('\x676174686572', 'e749677d74e03cd475c002bc', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', 'dd80e6f97ac58d6fda4f6cdd', 0, 1577836800.2965822, 0, '\x', '\x', '"Go on?"', ''),
	('\x676174686572', 'c8d0f7e1c8ee0ebe803956a7', '\x6272616e6368657323312f302f61736b204563686f2331', 'done', '4ab8c4b1356519ac7acb7155', 'b25c378f798a91903d400365', 1, 1577836800.2861195, 1577836800.308177, '\x4563686f', '\x737472', '"quick"', '"gather: quick on day 0"'),
	('\x736c656570', '8ed6f7498f7a58ba23a0dcfc', '\x636f756e742331', 'done', '149e3751e5dd0bec8f2ee228', '', 0, 1577836800.3424628, 0, '\x', '\x', '["count 1"]', '"count 1 on day 0"'),
	('\x736c656570', '8ed6f7498f7a58ba23a0dcfc', '\x7374617465', 'done', '', '', 0, 1577836800.3486705, 0, '\x', '\x', '', '{"seen": [0, "[\"count 1 on day 0\"]"]}'),
	('\x736c656570', 'fbbc77397afacb791ed5f601', '\x636f756e742331', 'done', 'e523eb1a204dbd808c475c67', '', 0, 1577836800.352455, 0, '\x', '\x', '["count 2"]', '"count 2 on day 0"'),
	('\x736c656570', 'fbbc77397afacb791ed5f601', '\x736c6565702331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.3564785, 0, '\x', '\x', 'null', '1577923200.3563914'),
	('\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x67656e65726174652073747223312f6d6f64656c2331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.3803468, 0, '\x', '\x', 'null', '{"turn":{"role":"assistant","tool_calls":[{"id":"call_1_0","name":"look_up","arguments":"{\"item\":\"a\\u0000b 😀 潮汐 ''\\\"\\\\\"}"}]}}'),
	('\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x67656e65726174652073747223312f6272616e6368657323312f302f746f6f6c206c6f6f6b5f75702331', 'done', '6cab05f90c5b76377e4d3e44', '', 0, 1577836800.384285, 0, '\x', '\x', '"{\"item\":\"a\\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\\\"\\\\\"}"', '{"value":"look up on day 0","failed":false}'),
	('\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x67656e65726174652073747223312f6d6f64656c2332', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.3990602, 0, '\x', '\x', 'null', '{"turn":{"role":"assistant","tool_calls":[{"id":"call_2_0","name":"refund","arguments":"{\"item\":\"a\\u0000b 😀 潮汐 ''\\\"\\\\\"}"}]}}'),
	('\x746f6f6c', 'c7f25b801e678bb0050bd95c', '\x67656e65726174652073747223312f6272616e6368657323322f302f746f6f6c20726566756e6423312f617070726f76652331', 'pending', '898133beafcba9347476a7d5', '81a1aaa76f2b136ea6220c00', 0, 1577836800.4057972, 0, '\x', '\x', '{"item": "a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\"}', ''),
	('\x637574206f6666', 'ea8350df3a5d9be8ad0d27ea', '\x73656e6423312f72756e2331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.4259155, 0, '\x', '\x', 'null', 'null'),
	('\x706970656c696e65', 'ce851c50fbfeb97ff3f071eb', '\x67656e6572617465207374722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.444173, 0, '\x', '\x', 'null', '"text of day 0"'),
	('\x706970656c696e65', '7e2c7111e73c94e20d30688c', '\x61736b204f6e652331', 'done', '08f9f31d00f4615524d3d98d', 'ce851c50fbfeb97ff3f071eb', 1, 1577836800.43331, 1577836800.4531603, '\x4f6e65', '\x737472', '"tides"', '"text of day 0"'),
	('\x706970656c696e65', '7e2c7111e73c94e20d30688c', '\x61736b2054776f2331', 'pending', '6b7d51c240c4972038b66bc1', 'dc7e30d108961923c1a44cce', 0, 1577836800.4559155, 0, '\x', '\x', '"text of day 0"', ''),
	('\x706970656c696e65', 'dc7e30d108961923c1a44cce', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', 'a26b88b0f41560d9b3098366', 0, 1577836800.4593396, 0, '\x', '\x', '"Go on?"', ''),
	('\x747269616765', '43c306eff90251e08b57e64c', '\x67656e657261746520536f7274696e672331', 'done', '08f9f31d00f4615524d3d98d', '', 0, 1577836800.5130188, 0, '\x', '\x', '"tides"', '{"kind":"simple"}'),
	('\x747269616765', '204315d88e3ad5644f923394', '\x61736b207472696167652e636c61737369666965722331', 'done', '08f9f31d00f4615524d3d98d', '43c306eff90251e08b57e64c', 1, 1577836800.484513, 1577836800.5165076, '\x7472696167652e636c6173736966696572', '\x4c69746572616c5b2773696d706c65272c2027636f6d706c6578275d', '"tides"', '"simple"'),
	('\x747269616765', '204315d88e3ad5644f923394', '\x61736b204f6e652331', 'pending', '08f9f31d00f4615524d3d98d', '410402a82759d13afa525313', 0, 1577836800.5201766, 0, '\x', '\x', '"tides"', ''),
	('\x747269616765', '410402a82759d13afa525313', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', '48740af2aa950544cf8d1ef3', 0, 1577836800.5239832, 0, '\x', '\x', '"Go on?"', ''),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x73746166662331', 'done', '5feb596270186253f9f617f0', '', 0, 1577836800.5456753, 0, '\x', '\x', '[]', '[{"name":"One","capabilities":[],"about":"(One) Begin."},{"name":"Two","capabilities":[],"about":"(Two) Finish."}]'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6f666665722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.6998534, 0, '\x', '\x', 'null', 'null'),
	('\x73757065727669736f72', 'b0fd96b0acbdfdebe739429d', '\x67656e65726174652053746570732331', 'done', 'b2c92ae1f5e75e432a0c105d', '', 0, 1577836800.5774477, 0, '\x', '\x', '"Roles:\n- One: (One) Begin.\n- Two: (Two) Finish.\nRequest: tides"', '{"steps":[{"number":1,"goal":"text of day 0","after":[],"done_when":"it is done","role":"One"},{"number":2,"goal":"text of day 0","after":[1],"done_when":"it is done","role":"Two"}]}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e706c616e6e65722331', 'done', 'ae1ccc1ebea12942e5d6bc33', 'b0fd96b0acbdfdebe739429d', 1, 1577836800.5571795, 1577836800.5913491, '\x73757065727669736f722e706c616e6e6572', '\x506c616e45646974', '{"plan": {"roles": {"One": "(One) Begin.", "Two": "(Two) Finish."}, "team": "supervisor"}, "request": "tides"}', '{"put":[{"id":"1","goal":"text of day 0","role":"One","dependencies":[],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2},{"id":"2","goal":"text of day 0","role":"Two","dependencies":["1"],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2}],"remove":[],"require":[]}'),
	('\x73757065727669736f72', '00dc27cccc5bfe5dd2a60be5', '\x67656e6572617465207374722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.6256254, 0, '\x', '\x', 'null', '"text of day 0"'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f312f61736b204f6e652331', 'done', '8bce60f32a0343d083b340d7', '00dc27cccc5bfe5dd2a60be5', 2, 1577836800.5949187, 1577836800.62798, '\x4f6e65', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"', '"text of day 0"'),
	('\x73757065727669736f72', '2bb9b12452c6b348f10e8dac', '\x67656e6572617465204a756467656d656e742331', 'done', 'e4a1351808b6b2effed5c1ec', '', 0, 1577836800.6536064, 0, '\x', '\x', '"Request: Do only this step: text of day 0\nCriteria:\n- it is done\nDraft: text of day 0"', '{"reason":"text of day 0","verdict":"pass"}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f312f61736b20436865636b65722331', 'done', '6cfd3982ba045d17dc46482c', '2bb9b12452c6b348f10e8dac', 3, 1577836800.63863, 1577836800.6558256, '\x436865636b6572', '\x436865636b', '{"draft": "text of day 0", "request": "Do only this step: text of day 0\nCriteria:\n- it is done"}', '{"reason":"text of day 0","decision":"next"}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6e6578742331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.6650748, 0, '\x', '\x', 'null', '"1"'),
	('\x73757065727669736f72', '91cacba21446d18743f7fd4b', '\x67656e65726174652052656c6576616e63652331', 'done', '797b4058f5ead0b7d2f360e6', '', 0, 1577836800.678573, 0, '\x', '\x', '"Request: tides\nDraft: text of day 0"', '{"reason":"text of day 0","relevance":9}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e64726966742331', 'done', 'dd27380b6f59981aa3a8aac8', '91cacba21446d18743f7fd4b', 4, 1577836800.6650748, 1577836800.6905482, '\x73757065727669736f722e6472696674', '\x4472696674', '{"draft": "text of day 0", "request": "tides"}', '{"reason":"text of day 0","score":0.1}'),
	('\x73757065727669736f72', '8bbb09edb3d491186d6687e7', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', '6c7630ceb5078ded8aa2c6e1', 0, 1577836800.7122746, 0, '\x', '\x', '"Go on?"', ''),
	('\x6c6f6f70', 'dffef8ec5cd52af2a4e04326', '\x67656e65726174652057726974696e672331', 'done', '08f9f31d00f4615524d3d98d', '', 0, 1577836800.929668, 0, '\x', '\x', '"tides"', '{"text":"text of day 0","question":""}'),
	('\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e7772697465722331', 'done', '08f9f31d00f4615524d3d98d', 'dffef8ec5cd52af2a4e04326', 1, 1577836800.9150374, 1577836800.9322784, '\x6c6f6f702e777269746572', '\x737472', '"tides"', '"text of day 0"'),
	('\x6c6f6f70', '117460263726a5bb3c23d12b', '\x67656e657261746520566572646963742331', 'done', '797b4058f5ead0b7d2f360e6', '', 0, 1577836800.9612265, 0, '\x', '\x', '"Request: tides\nDraft: text of day 0"', '{"verdict":"revise","score":9,"issues":[{"severity":"major","position":"start","description":"too vague"}],"question":""}'),
	('\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e72657669657765722331', 'done', 'dd27380b6f59981aa3a8aac8', '117460263726a5bb3c23d12b', 2, 1577836800.9348862, 1577836800.967461, '\x6c6f6f702e7265766965776572', '\x526576696577', '{"draft": "text of day 0", "request": "tides"}', '{"verdict":"revise","score":0.9,"issues":[{"severity":"major","position":"start","description":"too vague"}]}'),
	('\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '\x6f666665722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.9767833, 0, '\x', '\x', 'null', 'null'),
	('\x6c6f6f70', '6902bbf7f13be737a8af4b5d', '\x61736b206c6f6f702e7772697465722332', 'pending', '99fe908df8f7f184404c9845', 'ef760b957b04ab1f9030f3a1', 0, 1577836800.9789803, 0, '\x', '\x', '{"draft": "text of day 0", "issues": [{"description": "too vague", "position": "start", "severity": "major"}], "request": "tides"}', ''),
	('\x6c6f6f70', 'ef760b957b04ab1f9030f3a1', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', '2dcdf4264337d1c52ac95677', 0, 1577836800.9841886, 0, '\x', '\x', '"Go on?"', ''),
	('\x73747564696f', '2ad9bc979ef7caa2ca937bde', '\x67656e6572617465207374722331', 'done', 'fde277bfd0682dd72bd5c81b', '', 0, 1577836801.1175363, 0, '\x', '\x', '"Request: tides\nTopic: text of day 0\nOutline:\n- moon"', '"text of day 0"'),
	('\x73747564696f', '98c4621250fc4a56ffff3cfb', '\x67656e657261746520566572646963742331', 'done', '55c3d57eeb4aeb100506a65d', '', 0, 1577836801.129517, 0, '\x', '\x', '"Request: tides\nTopic: text of day 0\nOutline:\n- moon\nDraft: text of day 0"', '{"verdict":"revise","score":9,"issues":[{"severity":"major","position":"start","description":"too vague"}],"question":""}'),
	('\x73747564696f', '638ae2724f17cb87af5778c1', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', '50a19c05f11c5dca3f9288ed', 0, 1577836801.1382582, 0, '\x', '\x', '"Go on?"', ''),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f302f616d656e646d656e74732331', 'done', 'd0913863441364a61fcade18', 'amendments', 5, 1577836800.5949187, 1577836801.1794698, '\x', '\x', 'true', '[{"id":"1a2d783dc4736decc0db865","to":"","by":"","payload":{"require":["Be brief."]},"status":"open","reason":"","created_at":"2020-01-01T00:00:01.179470Z"}]'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6e6578742332', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836801.193878, 0, '\x', '\x', 'null', '"0"'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e706c616e6e65722332', 'done', 'dc11815d5ab2aa9fc9d5c340', '2e6e2c7fda7531e06f889f66', 6, 1577836801.193878, 1577836801.2208707, '\x73757065727669736f722e706c616e6e6572', '\x506c616e45646974', '{"plan": {"items": {"1": {"acceptance_criteria": ["it is done"], "dependencies": [], "goal": "text of day 0", "id": "1", "output_format": "text", "retry_limit": 2, "role": "One"}, "2": {"acceptance_criteria": ["it is done"], "dependencies":', '{"put":[{"id":"3","goal":"text of day 0","role":"One","dependencies":[],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2},{"id":"4","goal":"text of day 0","role":"Two","dependencies":["3"],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2}],"remove":[],"require":[]}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f322f61736b2054776f2331', 'pending', '7d0bb861ef937035f141688b', '8bbb09edb3d491186d6687e7', 0, 1577836800.705052, 0, '\x', '\x', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"', ''),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x73746166662331', 'done', '5feb596270186253f9f617f0', '', 0, 1577836800.7320833, 0, '\x', '\x', '[]', '[{"name":"One","capabilities":[],"about":"(One) Begin."},{"name":"Two","capabilities":[],"about":"(Two) Finish."}]'),
	('\x7665726966696572', 'c16c83f00cf31d769408b1cb', '\x67656e65726174652053746570732331', 'done', 'b2c92ae1f5e75e432a0c105d', '', 0, 1577836800.7559986, 0, '\x', '\x', '"Roles:\n- One: (One) Begin.\n- Two: (Two) Finish.\nRequest: tides"', '{"steps":[{"number":1,"goal":"text of day 0","after":[],"done_when":"it is done","role":"One"},{"number":2,"goal":"text of day 0","after":[1],"done_when":"it is done","role":"Two"}]}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e706c616e6e65722331', 'done', 'ae1ccc1ebea12942e5d6bc33', 'c16c83f00cf31d769408b1cb', 1, 1577836800.7371848, 1577836800.7603433, '\x73757065727669736f722e706c616e6e6572', '\x506c616e45646974', '{"plan": {"roles": {"One": "(One) Begin.", "Two": "(Two) Finish."}, "team": "supervisor"}, "request": "tides"}', '{"put":[{"id":"1","goal":"text of day 0","role":"One","dependencies":[],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2},{"id":"2","goal":"text of day 0","role":"Two","dependencies":["1"],"output_format":"text","acceptance_criteria":["it is done"],"retry_limit":2}],"remove":[],"require":[]}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f302f616d656e646d656e74732331', 'pending', 'd0913863441364a61fcade18', 'amendments', 0, 1577836800.766135, 0, '\x', '\x', 'true', ''),
	('\x7665726966696572', 'aef37d197891e01d83558966', '\x67656e6572617465207374722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.7786984, 0, '\x', '\x', 'null', '"text of day 0"'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f312f61736b204f6e652331', 'done', '8bce60f32a0343d083b340d7', 'aef37d197891e01d83558966', 2, 1577836800.766135, 1577836800.7851095, '\x4f6e65', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"', '"text of day 0"'),
	('\x7665726966696572', '68a08dd9801101cdd71a886c', '\x67656e6572617465204a756467656d656e742331', 'done', 'e4a1351808b6b2effed5c1ec', '', 0, 1577836800.801793, 0, '\x', '\x', '"Request: Do only this step: text of day 0\nCriteria:\n- it is done\nDraft: text of day 0"', '{"reason":"text of day 0","verdict":"pass"}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f312f61736b20436865636b65722331', 'done', '6cfd3982ba045d17dc46482c', '68a08dd9801101cdd71a886c', 3, 1577836800.79133, 1577836800.806932, '\x436865636b6572', '\x436865636b', '{"draft": "text of day 0", "request": "Do only this step: text of day 0\nCriteria:\n- it is done"}', '{"reason":"text of day 0","decision":"next"}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6e6578742331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.8128393, 0, '\x', '\x', 'null', '"1"'),
	('\x7665726966696572', 'a4cb199aebef4de943be6931', '\x67656e65726174652052656c6576616e63652331', 'done', '797b4058f5ead0b7d2f360e6', '', 0, 1577836800.821831, 0, '\x', '\x', '"Request: tides\nDraft: text of day 0"', '{"reason":"text of day 0","relevance":9}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e64726966742331', 'done', 'dd27380b6f59981aa3a8aac8', 'a4cb199aebef4de943be6931', 4, 1577836800.8128393, 1577836800.828678, '\x73757065727669736f722e6472696674', '\x4472696674', '{"draft": "text of day 0", "request": "tides"}', '{"reason":"text of day 0","score":0.1}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6f666665722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.834295, 0, '\x', '\x', 'null', 'null'),
	('\x7665726966696572', '266421a81c6e7da5325dd0b4', '\x67656e6572617465207374722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.85222, 0, '\x', '\x', 'null', '"text of day 0"'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f322f61736b2054776f2331', 'done', '7d0bb861ef937035f141688b', '266421a81c6e7da5325dd0b4', 5, 1577836800.8422744, 1577836800.8544931, '\x54776f', '\x737472', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"', '"text of day 0"'),
	('\x7665726966696572', 'b0d9f90d269753f4a3dedd23', '\x67656e6572617465204a756467656d656e742331', 'done', '320b07260b1ba4415d5e2ad9', '', 0, 1577836800.8685262, 0, '\x', '\x', '"Request: Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done\nDraft: text of day 0"', '{"reason":"text of day 0","verdict":"pass"}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6272616e6368657323312f322f61736b20436865636b65722331', 'done', 'c44f9092834676a16f530e39', 'b0d9f90d269753f4a3dedd23', 6, 1577836800.8616982, 1577836800.876217, '\x436865636b6572', '\x436865636b', '{"draft": "text of day 0", "request": "Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"}', '{"reason":"text of day 0","decision":"next"}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6e6578742332', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.8795712, 0, '\x', '\x', 'null', '"2"'),
	('\x7665726966696572', 'a1f2f4cb5b3465274d6ec989', '\x67656e65726174652052656c6576616e63652331', 'done', '797b4058f5ead0b7d2f360e6', '', 0, 1577836800.886356, 0, '\x', '\x', '"Request: tides\nDraft: text of day 0"', '{"reason":"text of day 0","relevance":9}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x61736b2073757065727669736f722e64726966742332', 'done', 'dd27380b6f59981aa3a8aac8', 'a1f2f4cb5b3465274d6ec989', 7, 1577836800.8795712, 1577836800.8885524, '\x73757065727669736f722e6472696674', '\x4472696674', '{"draft": "text of day 0", "request": "tides"}', '{"reason":"text of day 0","score":0.1}'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x6f666665722332', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836800.8910823, 0, '\x', '\x', 'null', 'null'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x616d656e646d656e74732331', 'done', 'f0d1a00b7252e1d0d3cfac0d', 'amendments', 8, 1577836800.892831, 1577836800.892831, '\x', '\x', 'false', '[]'),
	('\x7665726966696572', 'f311a52c446bc4524a4c630f', '\x61736b2056657269666965722331', 'pending', 'dd27380b6f59981aa3a8aac8', '55859d874112880f090ca007', 0, 1577836800.899217, 0, '\x', '\x', '{"draft": "text of day 0", "request": "tides"}', ''),
	('\x7665726966696572', '55859d874112880f090ca007', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', '9573337843d4b5111fe0ad3d', 0, 1577836800.9042072, 0, '\x', '\x', '"Go on?"', ''),
	('\x646562617465', '29a5700aa556c2206f82707d', '\x67656e657261746520506f736974696f6e2331', 'done', '76abf6de633bc995cb9bb5d0', '', 0, 1577836801.012636, 0, '\x', '\x', '"Question: tides\nAnswer the question in one short sentence, and give your reason in another. If others have spoken, answer their strongest point, or change your mind if it is better than yours."', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', '6fbcff188cd38d33c58277c5', '\x67656e657261746520506f736974696f6e2331', 'done', '76abf6de633bc995cb9bb5d0', '', 0, 1577836801.012636, 0, '\x', '\x', '"Question: tides\nAnswer the question in one short sentence, and give your reason in another. If others have spoken, answer their strongest point, or change your mind if it is better than yours."', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323312f302f61736b20416e6e2331', 'done', '95fdd301ea7a62204fc3c396', '29a5700aa556c2206f82707d', 1, 1577836800.9997907, 1577836801.0163183, '\x416e6e', '\x506f736974696f6e', '{"question": "tides"}', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323312f312f61736b20426f2331', 'done', '95fdd301ea7a62204fc3c396', '6fbcff188cd38d33c58277c5', 1, 1577836800.9997907, 1577836801.0163183, '\x426f', '\x506f736974696f6e', '{"question": "tides"}', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x61736b206465626174652e6d6f64657261746f722331', 'done', '344fde08c5c7ca7a896deadc', '6bd3c4aee71ddbd5fb7aa774', 2, 1577836801.0289996, 1577836801.0434744, '\x6465626174652e6d6f64657261746f72', '\x52756c696e67', '{"positions": {"Ann": {"conclusion": "text of day 0", "reason": "text of day 0"}, "Bo": {"conclusion": "text of day 0", "reason": "text of day 0"}}, "question": "tides"}', '{"agreed":true,"focus":"text of day 0"}'),
	('\x646562617465', '6bd3c4aee71ddbd5fb7aa774', '\x67656e65726174652052756c696e672331', 'done', '332f21a7bfa2b1ba1f507895', '', 0, 1577836801.0404005, 0, '\x', '\x', '"Question: tides\nPositions:\n- Ann: text of day 0 Reason: text of day 0\n- Bo: text of day 0 Reason: text of day 0"', '{"agreed":true,"focus":"text of day 0"}'),
	('\x646562617465', 'ee727a41d21523fbe1fb3cc3', '\x67656e657261746520506f736974696f6e2331', 'done', '8b6079ffcb830b35964f3e25', '', 0, 1577836801.0568602, 0, '\x', '\x', '"Question: tides\nPositions:\n- Ann: text of day 0 Reason: text of day 0\n- Bo: text of day 0 Reason: text of day 0\nThe debate is over. Give your final answer in one short sentence, and your main reason in another."', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'ed6b13c421433ea26ea1bce2', '\x67656e657261746520506f736974696f6e2331', 'done', '8b6079ffcb830b35964f3e25', '', 0, 1577836801.0568602, 0, '\x', '\x', '"Question: tides\nPositions:\n- Ann: text of day 0 Reason: text of day 0\n- Bo: text of day 0 Reason: text of day 0\nThe debate is over. Give your final answer in one short sentence, and your main reason in another."', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323322f302f61736b20416e6e2331', 'done', '4e311ffbdd8a7bef739280c9', 'ee727a41d21523fbe1fb3cc3', 3, 1577836801.0462599, 1577836801.061871, '\x416e6e', '\x506f736974696f6e', '{"focus": "", "positions": {"Ann": {"conclusion": "text of day 0", "reason": "text of day 0"}, "Bo": {"conclusion": "text of day 0", "reason": "text of day 0"}}, "question": "tides"}', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x6272616e6368657323322f312f61736b20426f2331', 'done', '4e311ffbdd8a7bef739280c9', 'ed6b13c421433ea26ea1bce2', 3, 1577836801.0462599, 1577836801.061871, '\x426f', '\x506f736974696f6e', '{"focus": "", "positions": {"Ann": {"conclusion": "text of day 0", "reason": "text of day 0"}, "Bo": {"conclusion": "text of day 0", "reason": "text of day 0"}}, "question": "tides"}', '{"conclusion":"text of day 0","reason":"text of day 0"}'),
	('\x646562617465', 'fa69564f3d8fa583e973245f', '\x61736b206465626174652e6d6f64657261746f722332', 'pending', '4e311ffbdd8a7bef739280c9', '187fccd084d9b8921f32e518', 0, 1577836801.068949, 0, '\x', '\x', '{"focus": "", "positions": {"Ann": {"conclusion": "text of day 0", "reason": "text of day 0"}, "Bo": {"conclusion": "text of day 0", "reason": "text of day 0"}}, "question": "tides"}', ''),
	('\x646562617465', '187fccd084d9b8921f32e518', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', 'c9e706ff18f201c3e14d5808', 0, 1577836801.0711973, 0, '\x', '\x', '"Go on?"', ''),
	('\x73747564696f', 'fa00baacc7b236e329ee7e85', '\x67656e65726174652042726965662331', 'done', '08f9f31d00f4615524d3d98d', '', 0, 1577836801.108627, 0, '\x', '\x', '"tides"', '{"topic":"text of day 0","outline":["moon"],"style_rules":[]}'),
	('\x73757065727669736f72', '2e6e2c7fda7531e06f889f66', '\x67656e65726174652053746570732331', 'done', '540e3cd1b8843a4b81766862', '', 0, 1577836801.2147565, 0, '\x', '\x', '"Roles:\n- One: (One) Begin.\n- Two: (Two) Finish.\nRequest: tides\nSteps already planned:\n- 1. text of day 0\n- 2. text of day 0\nGive only the new steps that this added requirement needs, or none: Be brief.\nNumber them from 3."', '{"steps":[{"number":1,"goal":"text of day 0","after":[],"done_when":"it is done","role":"One"},{"number":2,"goal":"text of day 0","after":[1],"done_when":"it is done","role":"Two"}]}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f332f616d656e646d656e74732331', 'pending', 'd0913863441364a61fcade18', 'amendments', 0, 1577836801.2291288, 0, '\x', '\x', 'true', ''),
	('\x73757065727669736f72', '220f632c4b7c46864395caf5', '\x67656e6572617465207374722331', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836801.2442255, 0, '\x', '\x', 'null', '"text of day 0"'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f342f61736b204f6e652331', 'done', '8bce60f32a0343d083b340d7', '220f632c4b7c46864395caf5', 7, 1577836801.2291288, 1577836801.2544966, '\x4f6e65', '\x737472', '"Do only this step: text of day 0\nCriteria:\n- it is done"', '"text of day 0"'),
	('\x73757065727669736f72', '23322ba1e3f5fb850846ed46', '\x67656e6572617465204a756467656d656e742331', 'done', 'e4a1351808b6b2effed5c1ec', '', 0, 1577836801.273762, 0, '\x', '\x', '"Request: Do only this step: text of day 0\nCriteria:\n- it is done\nDraft: text of day 0"', '{"reason":"text of day 0","verdict":"pass"}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f342f61736b20436865636b65722331', 'done', '6cfd3982ba045d17dc46482c', '23322ba1e3f5fb850846ed46', 8, 1577836801.2603068, 1577836801.2802393, '\x436865636b6572', '\x436865636b', '{"draft": "text of day 0", "request": "Do only this step: text of day 0\nCriteria:\n- it is done"}', '{"reason":"text of day 0","decision":"next"}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6e6578742333', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836801.2841098, 0, '\x', '\x', 'null', '"4"'),
	('\x73757065727669736f72', 'c260a7f78838b6807335deaa', '\x67656e65726174652052656c6576616e63652331', 'done', '797b4058f5ead0b7d2f360e6', '', 0, 1577836801.3069077, 0, '\x', '\x', '"Request: tides\nDraft: text of day 0"', '{"reason":"text of day 0","relevance":9}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x61736b2073757065727669736f722e64726966742332', 'done', 'dd27380b6f59981aa3a8aac8', 'c260a7f78838b6807335deaa', 9, 1577836801.2841098, 1577836801.3099794, '\x73757065727669736f722e6472696674', '\x4472696674', '{"draft": "text of day 0", "request": "tides"}', '{"reason":"text of day 0","score":0.1}'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6f666665722332', 'done', 'd9f16f6ef9a5bc1a9c0a2c98', '', 0, 1577836801.329113, 0, '\x', '\x', 'null', 'null'),
	('\x73757065727669736f72', '5caf1e61fa5ca049c2f74010', '\x6272616e6368657323312f352f61736b2054776f2331', 'pending', '7d0bb861ef937035f141688b', 'e8a41183865a6a0ba7a12fd6', 0, 1577836801.3319645, 0, '\x', '\x', '"Results of earlier steps:\n- text of day 0\nDo only this step: text of day 0\nCriteria:\n- it is done"', ''),
	('\x73757065727669736f72', 'e8a41183865a6a0ba7a12fd6', '\x617070726f76652331', 'pending', 'cdda9da6775ea7da199e6f1f', 'bda5f4f98f99df1b6e038fe4', 0, 1577836801.3407056, 0, '\x', '\x', '"Go on?"', '');
INSERT INTO stored_schema.tasks VALUES
	('\x636163686564', '\x416e616c797374', 'succeeded', 1577836800.1089752, 1577836800.2088375, 0, 0, 1, 0, 0, 0, 0, '18ab57107af57978d049a3fc', 'a02b7bd95b320cb4bf4aff08', '', 0, 0, 0, 0, 0),
	('\x756e7772697474656e', '\x5361766572', 'succeeded', 1577836800.030732, 1577836800.097046, 0, 0, 1, 0, 0, 0, 0, '83ee24f384f0d62793b71efa', '52c822726e98a70a6bcfbce2', '', 0, 0, 0, 0, 0),
	('\x717565756564', '\x4563686f', 'running', 1577836800.1159408, 0, 0, 1, 1, 0, 0, 0, 0, '', '', '', 0, 0, 0, 0, 0),
	('\x61006220f09f988020e6bdaee6b1902027225c', '\x5361766572', 'succeeded', 1577836800.1241846, 1577836800.132247, 0, 0, 1, 0, 0, 0, 0, '75fc0b91dd76f5eda08de170', '2cb80d6f14c477b867bb6f33', '', 0, 0, 0, 0, 0),
	('\x7061727469616c', '\x5361766572', 'partial', 1577836800.1529634, 1577836800.1552112, 0, 0, 1, 0, 1, 0, 0, 'd47af389bca297581b56d637', '867eb30b532c854ef6a0b7fa', '', 0, 0, 0, 0, 0),
	('\x6661696c6564', '\x5061796572', 'failed', 1577836800.1772964, 1577836800.1968622, 0, 0, 1, 0, 0, 0, 0, '', '', '"Payer failed: a\u0000b \ud83d\ude00 \u6f6e\u6c50 ''\"\\ 599c2358166bd8f6548c356d"', 0, 0, 0, 0, 0),
	('\x617070726f76616c', '\x4275796572', 'running', 1577836800.2573774, 0, 0, 1, 1, 0, 0, 0, 0, '', '', '', 0, 0, 0, 0, 0),
	('\x676174686572', '\x4c656164', 'running', 1577836800.2839499, 0, 0, 2, 3, 0, 0, 0, 0, '', '', '', 0, 0, 0, 0, 0),
	('\x736c656570', '\x436f756e746572', 'running', 1577836800.33414, 0, 0, 1, 2, 0, 0, 0, 0, '', '', '', 0, 0, 0, 0, 0),
	('\x746f6f6c', '\x436c65726b', 'running', 1577836800.3650584, 0, 0, 1, 1, 0, 0, 0, 0, '', '', '', 274, 20, 2, 0.00031400000000000004, 0),
	('\x637574206f6666', '\x53656e646572', 'running', 1577836800.4239466, 0, 0, 1, 1, 0, 0, 0, 0, '', '', '', 0, 0, 0, 0, 0),
	('\x646562617465', '\x646562617465', 'running', 1577836800.9923031, 0, 0, 2, 7, 0, 0, 0, 0, '', '', '', 714, 66, 5, 0.000846000000000003, 0),
	('\x706970656c696e65', '\x706970656c696e65', 'running', 1577836800.429038, 0, 0, 2, 3, 0, 0, 0, 0, '', '', '', 29, 4, 1, 3.7000000000000574e-05, 0),
	('\x7665726966696572', '\x73757065727669736f72', 'running', 1577836800.7290108, 0, 0, 2, 9, 0, 0, 0, 0, '', '', '', 929, 96, 7, 0.0011209999999999987, 0),
	('\x747269616765', '\x747269616765', 'running', 1577836800.4799857, 0, 0, 2, 3, 0, 0, 0, 0, '', '', '', 111, 5, 1, 0.00012099999999999958, 0),
	('\x73757065727669736f72', '\x73757065727669736f72', 'running', 1577836800.5438917, 0, 0, 3, 11, 0, 0, 0, 0, '', '', '', 1192, 142, 8, 0.0014759999999999999, 0),
	('\x6c6f6f70', '\x6c6f6f70', 'running', 1577836800.9132967, 0, 0, 2, 4, 0, 0, 0, 0, '', '', '', 401, 41, 2, 0.00048299999999999906, 0),
	('\x73747564696f', '\x73747564696f', 'running', 1577836801.1011322, 0, 0, 1, 5, 0, 0, 0, 0, '', '', '', 502, 51, 3, 0.0006040000000000004, 0),
	('\x63616e63656c6c6564', '\x4275796572', 'cancelled', 1577836800.2169979, 1577836801.161237, 0, 1, 1, 0, 0, 0, 0, '5a68a69f9fad207687e17fb9', '', '"The task was cancelled."', 0, 0, 0, 0, 0);
INSERT INTO stored_schema.terms VALUES
	('\x636163686564', '{"goal":"write a report on the market for electric cars in Europe in 2023","budget":{"tokens":1000000},"remember":true,"cache":"use","deliverable":["Order"],"digest":"b4a5f1d14499d5dd242f863b"}'),
	('\x756e7772697474656e', '{"goal":"order jam","goal_is_derived":false,"budget":{"tokens":1000000},"namespace":"shop","remember":true,"deliverable":["Order"],"digest":"1202bb5e4db8a630607e17d6"}'),
	('\x717565756564', '{"goal":"hello","budget":{"tokens":1000000},"deliverable":["str"],"digest":"85395a4265cd035b6dcae05d"}'),
	('\x61006220f09f988020e6bdaee6b1902027225c', '{"goal":"{\"item\":\"a\\u0000b 😀 潮汐 ''\\\"\\\\\",\"count\":1}","constraints":["a\u0000b 😀 潮汐 ''\"\\"],"budget":{"tokens":1000000},"deliverable":["Order"],"digest":"fc8929e50f35d2cc2edecc8d"}'),
	('\x7061727469616c', '{"goal":"{\"item\":\"tea\",\"count\":10}","budget":{"tokens":1000000},"deliverable":["Order"],"digest":"0211f11bf273eeeefd70acf7"}'),
	('\x6661696c6564', '{"goal":"pay","budget":{"tokens":1000000},"deliverable":["list[str]"],"digest":"eb6302e6e2826504e7874e5f"}'),
	('\x63616e63656c6c6564', '{"goal":"{\"item\":\"tea\",\"count\":1}","budget":{"tokens":1000000},"deliverable":["tuple[Order, list[str]]"],"digest":"ee1970d07f29be94f497da87"}'),
	('\x617070726f76616c', '{"goal":"{\"item\":\"tea\",\"count\":1}","budget":{"tokens":1000000},"deliverable":["tuple[Order, list[str]]"],"digest":"ee1970d07f29be94f497da87"}'),
	('\x676174686572', '{"goal":"ask","budget":{"tokens":1000000},"deliverable":["list[str]"],"digest":"e95918db0d698e7ddcec1d4b"}'),
	('\x736c656570', '{"goal":"1","budget":{"tokens":1000000},"deliverable":["list[str]"],"digest":"1e5aef5da15a5f3820adb799"}'),
	('\x746f6f6c', '{"goal":"Refund my tea.","budget":{"tokens":1000000},"deliverable":["str"],"digest":"12f964fdb87e4c5a7754fdb5"}'),
	('\x637574206f6666', '{"goal":"send","budget":{"tokens":1000000},"deliverable":["str"],"digest":"5b939543fe439f8e12f089fe"}'),
	('\x706970656c696e65', '{"goal":"tides","constraints":["Two request"],"budget":{"tokens":1000000},"deliverable":["str"],"digest":"1e4d52897ae241d895ca36a6"}'),
	('\x747269616765', '{"goal":"tides","constraints":["One request"],"budget":{"tokens":1000000},"deliverable":["str"],"digest":"6744bcafbfeadf542189a094"}'),
	('\x73757065727669736f72', '{"goal":"tides","constraints":["Two request"],"budget":{"tokens":1000000},"deliverable":["Outcome"],"digest":"453c3227a6e0575a8ee75b92"}'),
	('\x7665726966696572', '{"goal":"tides","constraints":["Verifier request"],"budget":{"tokens":1000000},"deliverable":["Outcome"],"digest":"453c3227a6e0575a8ee75b92"}'),
	('\x6c6f6f70', '{"goal":"tides","constraints":["loop.writer revise"],"budget":{"tokens":1000000},"deliverable":["Query","str"],"digest":"84e4f5df602487dfc54bb9ec"}'),
	('\x646562617465', '{"goal":"tides","constraints":["debate.moderator merge"],"budget":{"tokens":1000000},"deliverable":["Resolution"],"digest":"4e798159ac3030a536622f06"}'),
	('\x73747564696f', '{"goal":"tides","constraints":["studio.editor report"],"budget":{"tokens":1000000},"deliverable":["Article"],"digest":"c3193ac0177ec0b25638a060"}');
INSERT INTO stored_schema.workers VALUES
	('f7c965ae43db4190', 1577836810.0205553, '["Echo", "Saver", "Payer", "Buyer", "Lead", "Counter", "Sender", "Clerk", "pipeline", "triage", "supervisor", "loop", "debate", "studio", "One", "Two", "triage.classifier", "supervisor.planner", "Checker", "supervisor.drift", "Verifier", "loop.writer", "loop.reviewer", "debate.moderator", "Ann", "Bo", "studio.editor", "studio.writer", "studio.reviewer"]');
SELECT pg_catalog.setval('stored_schema.amendments_seq_seq', 1, true);
SELECT pg_catalog.setval('stored_schema.artifacts_seq_seq', 19, true);
SELECT pg_catalog.setval('stored_schema.events_seq_seq', 114, true);
SELECT pg_catalog.setval('stored_schema.messages_seq_seq', 68, true);
ALTER TABLE ONLY stored_schema.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY stored_schema.model_calls
    ADD CONSTRAINT model_calls_pkey PRIMARY KEY (task, id);
ALTER TABLE ONLY stored_schema.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (task);
ALTER TABLE ONLY stored_schema.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (model);
ALTER TABLE ONLY stored_schema.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (task, id);
ALTER TABLE ONLY stored_schema.reusable
    ADD CONSTRAINT reusable_pkey PRIMARY KEY (task);
ALTER TABLE ONLY stored_schema.states
    ADD CONSTRAINT states_pkey PRIMARY KEY (task, agent);
ALTER TABLE ONLY stored_schema.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (task, message, key);
ALTER TABLE ONLY stored_schema.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY stored_schema.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (task);
ALTER TABLE ONLY stored_schema.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX amendments_by_task ON stored_schema.amendments USING btree (task, seq);
CREATE INDEX approvals_by_age ON stored_schema.approvals USING btree (created) WHERE (status = 'open'::text);
CREATE INDEX approvals_by_expiry ON stored_schema.approvals USING btree (expires) WHERE (status = 'open'::text);
CREATE INDEX approvals_by_task ON stored_schema.approvals USING btree (task);
CREATE UNIQUE INDEX artifacts_by_name ON stored_schema.artifacts USING btree (task, name, tag);
CREATE INDEX events_by_task ON stored_schema.events USING btree (task, seq);
CREATE UNIQUE INDEX messages_by_id ON stored_schema.messages USING btree (task, id);
CREATE INDEX model_calls_by_model ON stored_schema.model_calls USING btree (model, began);
CREATE INDEX model_calls_open ON stored_schema.model_calls USING btree (task, message) WHERE (status = 'open'::text);
CREATE INDEX outbox_by_due ON stored_schema.outbox USING btree (due);
CREATE INDEX queue_by_due ON stored_schema.queue USING btree (due) WHERE ((due > (0)::double precision) AND (status <> 'stopped'::text));
CREATE INDEX queue_by_status ON stored_schema.queue USING btree (status, agent, rank);
CREATE INDEX queue_by_turn ON stored_schema.queue USING btree (task, ((agent || '\x'::bytea)), turn, rank) WHERE (turn <> 0);
CREATE INDEX reusable_by_request ON stored_schema.reusable USING btree (scope, digest, created);
CREATE INDEX steps_by_wake ON stored_schema.steps USING btree (task, message, wake) WHERE (wake > 0);
CREATE INDEX tasks_by_age ON stored_schema.tasks USING btree (created);
CREATE INDEX tasks_by_deadline ON stored_schema.tasks USING btree (deadline) WHERE ((status = 'running'::text) AND (deadline > (0)::double precision));
CREATE INDEX tasks_by_status ON stored_schema.tasks USING btree (status, created);
