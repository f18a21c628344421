// SPDX-License-Identifier: MIT
/* The keys of mlx5's own operations: where they land, that they are written back, and bad ones. */
#include <string.h>

#include "cases/outcome.h"
#include "cases/vector.h"
#include "support/suite.h"

#define RC "{'type':'rc','qpn':1,'depth':16}"

/* Single quotes stand for double ones. */
static json_t *parse(const char *qp, const char *wr)
{
	char text[1024];

	REQUIRE(snprintf(text, sizeof(text), "{'family':'mlx5','qp':%s,'wr':%s}", qp, wr) <
		(int)sizeof(text));
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';

	json_t *json = json_loads(text, 0, NULL);

	ck_assert_msg(json, "%s", text);
	return json;
}

static int read_case(json_t *json, struct vector *vector, struct diag *diag)
{
	struct object record;

	object_open(&record, json, diag);
	vector_read(&record, vector, true);
	return object_close(&record);
}

#define BUFFER "'sg':[{'addr':'0x1000','length':7,'lkey':'0x22'}]"

/* Each is as the writer words it, and has a different value in every member. */
static const char *const requests[] = {
	"{'op':'nop','flags':['fence_small','fence_reads','fence_strong','first_error','raise_event']}",
	"{'op':'wait','flags':[],'point':{'number':1,'index':4294967295}}",
	"{'op':'send_enable','flags':[],'point':{'number':3,'index':4}}",
	"{'op':'wait_time','flags':[],'time':{'value':'0xfedcba9876543210','mask':'0x7ffffffff'}}",
	"{'op':'dump','flags':[],'imm':256," BUFFER "}",
	"{'op':'copy','flags':[]," BUFFER
	",'copy':{'addr':'0x1','lkey':'0x2','scratch_addr':'0x40','scratch_lkey':'0x4'}}",
	"{'op':'set_psv','flags':[],'psv':{'number':5,'value':'0xffff000100000002'}}",
	"{'op':'tag_add','flags':[]," BUFFER
	",'tag':{'tag':'0x1','mask':'0x2','entry':3,'handled':0}}",
	"{'op':'tag_remove','flags':['signaled'],'tag':{'entry':3}}",
	"{'op':'tag_sync','flags':[],'tag':{'handled':70000}}",
	"{'op':'revoke_key','flags':[],'update':{'key':'0x1234','pd':5}}",
	"{'op':'update_key','flags':[],'update':{'key':'0x1234','pd':5,'addr':'0x6000','length':'0x7',"
	"'page_shift':12,'list_lkey':'0x8','list_addr':'0x800','list_offset':'0x80','list_size':64,"
	"'flags':['access','range','free','more','atomic','relaxed_write','relaxed_read'],"
	"'access':['atomic','relaxed_write','relaxed_read']}}",
	"{'op':'configure_key','flags':[],'config':{'key':'0x1','flags':['no_blocks'],'access':[],"
	"'signature_errors':0,'list':[{'addr':'0x2','length':3,'lkey':'0x4'}]}}",
	"{'op':'configure_key','flags':[],'config':{'key':'0x1','flags':['same_signature'],"
	"'signature':{'wire':{'guard':'crc32c','flags':[],'block_size':512,'psv':2},'check_mask':'0xf0'}}}",
	"{'op':'configure_key','flags':[],'config':{'key':'0x1','rounds':2,"
	"'interleaved':[{'addr':'0x3','bytes':4,'skip':5,'lkey':'0x6'}],'signature':{"
	"'memory':{'guard':'t10dif_crc','flags':['seed_ones','app_escape'],'block_size':520,'psv':7,"
	"'app_tag':'0x8','ref_tag':'0x9'},'wire':{'guard':'t10dif_ip_checksum','block_size':520,"
	"'flags':['count_ref_tag','app_ref_escape'],'psv':10},'check_mask':'0xb','copy_mask':'0x0'},"
	"'crypto':{'order':'decrypt_then_sign','block_size':4096,'dek':12,"
	"'tweak':'000102030405060708090a0b0c0d0e0f','key_tag':'1011121314151617'}}}",
};

TEST(each_request_posts_and_is_written_as_it_was_read)
{
	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		json_t *json = parse(RC, requests[i]);
		struct outcome outcome;
		struct vector vector;
		struct diag diag;

		if (read_case(json, &vector, &diag) ||
		    outcome_of_case(vector.family, &vector.qp, &vector.wr, &outcome, &diag))
			ck_abort_msg("%s: %s", requests[i], diag.text);
		ck_assert_msg(!outcome.error, "%s: %s", requests[i], outcome.reason);

		json_t *written = case_wr_json(&vector.wr, WQE_QP_RC);

		ck_assert_msg(json_equal(written, json_object_get(json, "wr")), "%s became %s",
			      requests[i], json_dumps(written, 0));
		json_decref(written);
		json_decref(json);
		case_wr_free(&vector.wr);
	}
}

TEST(every_operation_has_a_name)
{
	for (uint32_t op = 0; op < WQE_OP_COUNT; op++)
		ck_assert_msg(name_by_value(case_ops, op), "operation %u", op);
}

TEST(a_queue_can_lack_each_capability)
{
	json_t *json = parse("{'type':'rc','qpn':1,'max_copy':'0x80000000','cross_channel':false,"
			     "'wait_time':false,'copy':false,'tags':false,'block_signature':false,"
			     "'crypto':false,'crypto_one_block':true}",
			     "{'op':'nop'}");
	struct vector vector;
	struct diag diag;

	REQUIRE(!read_case(json, &vector, &diag));
	ck_assert_uint_eq(vector.qp.attr.max_copy, 1U << 31);
	ck_assert_uint_eq(vector.qp.attr.caps & ~(WQE_CAP_CROSS_CHANNEL - 1U),
			  WQE_CAP_CRYPTO_ONE_BLOCK);

	json_t *written = case_qp_json(&vector.qp);

	REQUIRE(json_equal(written, json_object_get(json, "qp")));
	json_decref(written);
	json_decref(json);
	case_wr_free(&vector.wr);
}

#define CONFIG(keys) "{'op':'configure_key','config':{" keys "}}"

TEST(an_error_names_the_key)
{
	static const char *const bad[][2] = {
		{ "{'op':'send','point':{}}", "wr.point: the op \"send\" does not take this" },
		{ "{'op':'wait','time':{}}", "wr.time: the op \"wait\" does not take this" },
		{ "{'point':{}}", "wr.op: this key is missing" },
		{ "{'op':'wait','point':3}", "wr.point: expected an object" },
		{ "{'op':'wait','point':{'indx':1}}", "in wr.point; did you mean \"index\"" },
		{ "{'op':'copy','copy':{'lkey':'0x100000000'}}", "wr.copy.lkey: 4294967296" },
		{ "{'op':'tag_sync','tag':{'handled':true}}", "wr.tag.handled: expected" },
		{ "{'op':'update_key','update':{'flags':['all']}}", "wr.update.flags: expected" },
		{ "{'op':'tag_remove','tag':{'tag':1}}", "wr.tag.tag: the op \"tag_remove\" does" },
		{ "{'op':'tag_sync','tag':{'entry':1}}", "wr.tag.entry: the op \"tag_sync\" does" },
		{ "{'op':'revoke_key','update':{'length':1}}", "wr.update.length: the op" },
		{ "{'op':'revoke_key','update':{'flags':[]}}", "wr.update.flags: the op" },
		{ "{'op':'revoke_key','update':{'access':[]}}", "wr.update.access: the op" },
		{ CONFIG("'list':[{}],'rounds':2"), "wr.config.rounds: this goes with" },
		{ CONFIG("'list':[{}],'interleaved':[{}]"), "wr.config.interleaved: give either" },
		{ CONFIG("'list':[{},{'bytes':1}]"), "\"bytes\" in wr.config.list[1]" },
		{ CONFIG("'signature':{'wire':{}}"), "wr.config.signature.wire.guard: this key" },
		{ CONFIG("'signature':{'copy_mask':256}"), "wr.config.signature.copy_mask: 256" },
		{ CONFIG("'crypto':{'tweak':'00'}"), "crypto.tweak: expected 16 bytes, not 1" },
		{ CONFIG("'crypto':{'key_tag':'000000000000000000'}"), "crypto.key_tag: 9 bytes" },
	};

	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		json_t *json = parse(RC, bad[i][0]);
		struct vector vector;
		struct diag diag;

		ck_assert_int_eq(read_case(json, &vector, &diag), -1);
		ck_assert_msg(strstr(diag.text, bad[i][1]), "%s: %s", bad[i][0], diag.text);
		json_decref(json);
		case_wr_free(&vector.wr);
	}
}
