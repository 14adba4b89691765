#include "support.h"

#include "scenario/measured/measured.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static char *path;

static int make_file(G_GNUC_UNUSED void **state)
{
    return close(g_file_open_tmp("flashlock-times-XXXXXX", &path, NULL));
}

static int remove_file(G_GNUC_UNUSED void **state)
{
    g_unlink(path);
    g_free(path);
    return 0;
}

static void save(const char *bytes, gssize length)
{
    g_unlink(path);
    assert_true(g_file_set_contents(path, bytes, length, NULL));
}

/* `mode` "wb" starts the file, and "ab" joins another gzip file to it. */
static void save_gzip(const char *mode, const char *text, int repeats)
{
    gzFile file = gzopen(path, mode);
    for (int i = 0; i < repeats; i++)
        gzputs(file, text);
    assert_int_equal(gzclose(file), Z_OK);
}

/* "COUNT: TIME TIME ... | UNIT | NOTES", with times in ms and a summary's counts; or the error. */
static char *outcome(const char *metric, const char *unit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Measured) measured = measured_read(path, metric, unit, &error);
    if (!measured) {
        assert_int_equal(error->code, EXIT_BAD_INPUT);
        assert_contains(error->message, path);
        return g_strconcat("error", error->message + strlen(path), NULL);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s:", integer_text(measured->count).text);
    for (size_t i = 0; i < measured->point_count; i++) {
        g_string_append_printf(text, " %.10g", duration_in_ms(measured->times[i]));
        if (measured->at_most)
            g_string_append_printf(text, "/%s", integer_text(measured->at_most[i]).text);
    }
    g_string_append_printf(text, " | %s | %s | %s |", measured->unit, measured->format,
                           measured->metric ? measured->metric : "");
    for (guint i = 0; i < measured->notes->len; i++)
        g_string_append_printf(text, " %s", (const char *)measured->notes->pdata[i]);
    return g_string_free(text, FALSE);
}

static void expect_saved(const char *metric, const char *unit, const char *part)
{
    g_autofree char *text = outcome(metric, unit);
    assert_contains(text, part);
}

static void expect(const char *file, const char *metric, const char *unit, const char *part)
{
    save(file, -1);
    expect_saved(metric, unit, part);
}

TEST(one_time_to_a_line)
{
    expect("30ms\n1.5 s\n250us\n0\n1m2.5s", NULL, NULL,
           "5: 0 0.25 30 1500 62500 | as written | one time to a line |  |");
    expect("3\n1\n2e1\n", NULL, "ms", "3: 1 3 20 | ms");
    expect("1500000\n", NULL, "ns", "1: 1.5 | ns");
    expect("3\n1s\n", NULL, "ms", "2: 3 1000 | as written, or else ms");
    expect("Hold (seconds)\n0.25\n", NULL, NULL,
           "1: 250 | s | one time to a line | Hold (seconds)");
    expect("N/A\n5ms\n# warm\n7ms\nnull\n", NULL, NULL, "2: 5 7");
}

TEST(a_unit_is_never_guessed_or_overruled)
{
    expect("0\n530\n", NULL, NULL, "line 2: 530 has no unit; add --work-unit");
    expect("req/s\n530\n", NULL, NULL, "has no unit");
    expect("items\n530\n", NULL, NULL, "has no unit");
    expect("holdMs\n530\n", NULL, NULL, "1: 530 | ms");
    expect("hold_ms\n530\n", NULL, "s", "are in ms, but --work-unit says s");
    expect("530ms\n", NULL, "s", "are in ms, but --work-unit says s");
    expect("530\n", NULL, "days", "is not a unit");
}

TEST(bad_times_are_placed)
{
    expect("5ms\n\n-3ms\n", NULL, NULL, "line 3: -3 is negative");
    expect("5ms\nsoon\n6ms\n", NULL, NULL, "line 2: \"soon\" is not a time");
    expect("hold_ms\ninf\n5\n", NULL, NULL, "line 2: \"inf\" is not a time");
    expect("ms\n5\n#DIV/0!\n", NULL, NULL, "line 3: \"#DIV/0!\" is not a time");
    expect("12O\n5\n", NULL, "ms", "line 1: \"12O\" is not a time");
    expect("5ms\n\x1b[2J\n", NULL, NULL, "\\u001b[2J");
    expect("1700000000000\n", NULL, "ms", "is it a timestamp");
    expect("5\n1e999\n", NULL, "ms", "line 2");
    expect("", NULL, NULL, "holds no times");
    expect("hold_ms\n", NULL, NULL, "holds no times");
    expect("a,ms\nx,1\n\"y,2\nz,3\n", NULL, NULL, "line 3: a quote opens here");
    expect("a,ms\nx,1\n\"y,2\nz,3\n\"w\",4\n", NULL, NULL, "line 3: a quote opens here");
    expect("a,ms\nx,1\ny,2,5\nz,3\n", NULL, NULL, "line 3: it has 3 cells");
}

TEST(decimal_marks_are_settled_by_the_whole_file)
{
    expect("step;ms\na;1,234\nb;2,5\n", NULL, NULL, "2: 1.234 2.5");
    expect("step;ms\na;1.234\nb;2,5\n", NULL, NULL, "2: 2.5 1234");
    expect("step;ms\na;1,234\nb;2,500\n", NULL, NULL, "2: 1.234 2.5");
    expect("step,ms\na,\"1,234\"\nb,2.5\n", NULL, NULL, "2: 2.5 1234");
    expect("ms\n1.234\n12\n0.5\n", NULL, NULL, "3: 0.5 1.234 12");
    expect("ms\n1.234\n12.000\n", NULL, NULL, "2: 1.234 12");
    expect("355\n294\n1.250\n91\n", NULL, "ms", "line 3: \"1.250\" is ambiguous");
    expect("1.234s\n12ms\n", NULL, NULL, "2: 12 1234");
    expect("ms\n12,5\n1 234,5\n", NULL, NULL, "2: 12.5 1234.5");
    expect("12,5\n7\n", NULL, "ms", "2: 7 12.5");
    expect("987\n1,234\n", NULL, "ms", "line 2: \"1,234\" is ambiguous");
    expect("step;ms\na;987\nb;1.234\n", NULL, NULL, "line 3: \"1.234\" is ambiguous");
    expect("1,53\n2,44\n", NULL, "ms", "line 1: \"1,53\" is ambiguous");
    expect("1,53\n2,44\n", "2", "ms", "2: 44 53");
    expect("step;ms\na;1.5\nb;2,5\n", NULL, NULL, "line 3: \"2,5\" has a decimal comma");
}

TEST(two_columns_are_not_one_number)
{
    expect("n hold_ms\n1 530\n2 443\n3 612\n", NULL, NULL, "line 2: \"1 530\" is ambiguous");
    expect("1 530.5ms\n2 443.5ms\n", NULL, NULL, "one number or two columns");
    expect("n hold_ms\n1 530\n2 44\n", NULL, NULL, "line 3: \"2 44\" is not a time");
    expect("ms\n530\n1 443\n612\n", NULL, NULL, "3: 530 612 1443");
}

TEST(a_bad_first_time_is_not_a_heading)
{
    static const char *const firsts[] = {">5000ms", "> 5 s", "~530",    "about 570ms",
                                         "5000ms+", "≥5000", "timeout", "5000 ms (timed out)"};
    for (size_t i = 0; i < G_N_ELEMENTS(firsts); i++) {
        g_autofree char *file = g_strconcat(firsts[i], "\n530ms\n443ms\n", NULL);
        expect(file, NULL, NULL, "line 1: ");
    }
    expect("step,hold\npay,>5000ms\nship,20ms\n", NULL, NULL, "line 2: \">5000ms\" is not a time");
    expect("pay,>5000ms\nship,20ms\n", NULL, NULL, "line 1: \">5000ms\" is not a time");
    expect("2027-01-02 run\n530ms\n", NULL, NULL, "1: 530");
    expect("# 2027 holds\n530ms\n", NULL, NULL, "1: 530");
}

#define ORDERS "id,step,hold_ms,wait (s)\n1,pay,30,2\n2,ship,10,1\n3,pay,20,3\n"

TEST(columns_are_chosen_by_the_user)
{
    expect(ORDERS, NULL, NULL, "choose with --work-metric: id, hold_ms, wait (s)");
    expect(ORDERS, "hold", NULL, "no column hold; --work-metric can choose from: id, hold_ms");
    expect(ORDERS, "HOLD_MS", NULL, "3: 10 20 30 | ms | CSV | hold_ms");
    expect(ORDERS, "4", NULL, "3: 1000 2000 3000 | s | CSV | wait (s)");
    expect(ORDERS, "hold_ms{step=\"pay\"}", NULL, "2: 20 30");
    expect(ORDERS, "hold_ms{step=\"pack\"}", NULL, "{step=\"pay\"}, {step=\"ship\"}");
    expect("part,ms\ndb,1\ntotal,3\ndb,2\ntotal,4\n", NULL, NULL, "4: 1 2 3 4");
    expect("id,duration\n1,00:00:01.5\n", NULL, "s", "choose with --work-metric: id, duration");
    expect("id,duration\n1,00:00:01.5\n", "duration", "s", "line 2: \"00:00:01.5\" is not a time");
    expect("when\tms\n2027-01-01\t4\n", NULL, NULL, "1: 4 | ms | TSV | ms");
    expect("Time,\"hold{a=\"\"b\"\"}\"\n10:00,850 ms\n10:01,1.20 s\n", "hold{a=\"b\"}", NULL,
           "the slowest holds are missing");
}

TEST(files_as_people_save_them_read_the_same)
{
    static const char *const files[] = {
        "\xef\xbb\xbf"
        "hold_ms,step\r\n1.5,a\r\n20,b\r\n",
        "step,hold_ms\ra,1.5\rb,20",
        "step,hold_ms\r\r\na,1.5\r\r\nb,20\r\r\n",
        "sep=;\nStep;Hold_MS\na;1,5\nb;20\n",
        "Load test, March\n\nstep,hold_ms\n\na,1.5\n,\nb,20\n",
        "Run,7,\nstep,note,hold_ms\na,x,1.5\nb,y,20\n",
        "step,hold_ms\na,1.5\n\xef\xbb\xbfSTEP,HOLD_MS\nb,20\n",
        "step,hold_ms\n\"a\nb, \"\"c\"\"\",1.5\n5\" pipe, 20 \n",
        "Gr\xf6\xdf"
        "e,hold_ms\n\xe4,1.5\nb,20\nc,\nTotal,21.5\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        expect(files[i], NULL, NULL, "2: 1.5 20 | ms");
        expect(files[i], "hold_ms", "ms", "2: 1.5 20 | ms");
    }
    expect(files[8], NULL, NULL, "1 row left out (line 4): no value");
}

TEST(a_first_row_with_no_time_is_not_the_header)
{
    expect("step,hold_ms\na,N/A\nb,20\n", NULL, NULL,
           "1: 20 | ms | CSV | hold_ms | 1 row left out (line 2): no value");
    expect("step,hold_ms\na,null\nb,20\n", NULL, "s", "--work-unit says s");
    expect("-,hold_ms\nb,20\n", NULL, NULL, "1: 20 | ms");
    expect("a,NaN\nb,20\n", NULL, "ms", "1: 20 | ms | CSV | 2 |");
    expect("step,hold_ms\na,timeout\nb,20\n", NULL, "ms", "line 2: \"timeout\" is not a time");
    expect("step,hold\na,inf\nb,20\n", NULL, "ms", "line 2: \"inf\" is not a time");
    expect("day,hold\n2027-01-02,slow\n2027-01-03,20\n", NULL, "ms", "line 2: \"slow\" is not");
    expect("Load test,checkout\nstep,hold\nb,20\n", NULL, "ms", "1: 20 | ms | CSV | hold |");
}

TEST(utf16_needs_its_mark)
{
    g_autoptr(GString) text = g_string_new("\xef\xbb\xbfstep\thold_µs\r\n");
    for (int i = 0; i < 20000; i++) /* some chunks end inside a character */
        g_string_append(text, "📦\t15000\r\n");
    for (const char *const *charset = (const char *[]){"UTF-16LE", "UTF-16BE", NULL}; *charset;
         charset++) {
        gsize length = 0;
        g_autofree char *bytes = g_convert(text->str, -1, *charset, "UTF-8", NULL, &length, NULL);
        save(bytes, (gssize)length);
        expect_saved(NULL, NULL, "20000: 15 15");
        save(bytes + 2, (gssize)length - 2);
        expect_saved(NULL, NULL, "no byte-order mark");
    }
}

TEST(gzip_is_unpacked_and_checked)
{
    save_gzip("wb", "2ms\n", 1);
    save_gzip("ab", "1ms\n", 100000);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, length);
    g_autoptr(Measured) measured = measured_read(path, NULL, NULL, NULL);
    assert_int_equal(measured->count, 100001);
    assert_string_equal(measured->checksum, sum);

    save(bytes, (gssize)length - 12);
    expect_saved(NULL, NULL, "incomplete");
    bytes[length - 6] ^= 1;
    save(bytes, (gssize)length);
    expect_saved(NULL, NULL, "damaged");
}

TEST(input_past_a_limit_is_refused)
{
    g_autofree char *spaces = g_strnfill(1 << 19, ' ');
    spaces[0] = '\n';
    save_gzip("wb", "1ms", 1);
    save_gzip("ab", spaces, 280);
    expect_saved(NULL, NULL, "unpacks to over 200 times its size");

    g_autofree char *endless = g_strnfill(3 << 20, '7');
    memcpy(endless, "1ms\n", sizeof "1ms");
    endless[4] = '7';
    expect(endless, NULL, NULL, "longer than 1 MB");
}

#define K6                                                                                         \
    "metric_name,timestamp,metric_value,name,status\n"                                             \
    "http_reqs,1,1.000000,/buy,200\nhttp_req_duration,1,382.011488,/buy,200\n"                     \
    "iteration_duration,1,1556.448014,,\nhttp_req_duration,2,12.000000,/look,200\n"                \
    "metric_name,timestamp,metric_value,name,status\n"                                             \
    "http_req_duration,3,0.000000,/buy,0\nhttp_req_duration,4,60000.000000,/buy,0\n"

TEST(k6_csv)
{
    expect(K6, NULL, NULL, "3: 12 382.011 60000 | ms | k6 CSV | http_req_duration");
    expect(K6, NULL, NULL, "1 row left out (line 7): the request never reached the server");
    expect(K6, "http_req_duration{name:/look}", NULL, "1: 12 |");
    expect(K6, "iteration_duration", NULL, "1: 1556.448 |");
    expect(K6, "http_reqs", NULL, "choose from: http_req_duration, iteration_duration");
    static const char tagged[] = "metric_name,timestamp,metric_value,status,extra_tags\n"
                                 "http_req_duration,1,120.500000,200,step=pay&region=eu\n"
                                 "http_req_duration,2,20.500000,200,step=browse\n";
    expect(tagged, "http_req_duration{step=\"pay\"}", NULL, "1: 120.5 |");
    expect(tagged, "{region=eu,status=200}", NULL, "1: 120.5 |");
    expect(tagged, "{step=ship}", NULL, "choose from: {step=\"pay\"}, {step=\"browse\"}");
    expect(K6, NULL, "s", "--work-unit says s");
    expect("metric_name,timestamp,metric_value\nhold,5,7.0\n", NULL, NULL, "its only metric");
    expect(K6 "hold,5,7.000000,,\n", NULL, NULL, "iteration_duration, hold");
    expect(K6 "hold,5,7.000000,,\n", "hold", NULL, "1: 7 | ms");
    expect(K6 "hold,5,7.000000,,\n", "hold", "s", "1: 7000 | s");
}

#define K6_JSON                                                                                    \
    "{\"type\":\"Metric\",\"data\":{\"type\":\"counter\"},\"metric\":\"sold\"}\n"                  \
    "{\"type\":\"Point\",\"data\":{\"value\":1,\"tags\":null},\"metric\":\"sold\"}\n"              \
    "{\"metric\":\"http_req_duration\",\"type\":\"Point\",\"data\":{\"value\":9.5,"                \
    "\"tags\":{\"status\":\"200\"}}}\n"                                                            \
    "{\"type\":\"Point\",\"data\":{\"value\":4,\"tags\":{}},\"metric\":\"http_req_duration\"}\n"
#define K6_TREND                                                                                   \
    "{\"type\":\"Metric\",\"data\":{\"type\":\"trend\",\"contains\":\"time\"},"                    \
    "\"metric\":\"hold\"}\n{\"type\":\"Point\",\"data\":{\"value\":3},\"metric\":\"hold\"}\n"

TEST(k6_json_lines)
{
    expect(K6_JSON, NULL, NULL, "2: 4 9.5 | ms | k6 JSON lines | http_req_duration");
    expect(K6_JSON, "http_req_duration{status=\"200\"}", NULL, "1: 9.5 |");
    expect(K6_JSON, "http_req_duration{status=\"500\"}", NULL, "{status=\"200\"}");
    expect(K6_JSON K6_TREND, NULL, NULL, "--work-metric: http_req_duration, hold");
    expect(K6_JSON K6_TREND, "hold", NULL, "1: 3 | ms");
    expect(K6_JSON K6_TREND, "hold", "s", "--work-unit says s");
    expect(K6_JSON "{\"type\":\"Po", NULL, NULL, "(line 5): the last line is incomplete");
    expect(K6_JSON "{\"type\":\"Po\n" K6_JSON, NULL, NULL, "line 5: it is not a JSON object");
}

#define JMETER                                                                                     \
    "timeStamp,elapsed,label,responseCode,responseMessage,success,Latency\n"                       \
    "1700000000000,351,Buy,200,OK,true,50\n1700000000400,20,Look,200,\"a,\nb\",true,5\n"           \
    "1700000000500,5000,Buy,Timeout,Read timed out,false,0\n"

TEST(jmeter)
{
    expect(JMETER, NULL, NULL, "3: 20 351 5000 | ms | JMeter CSV | elapsed");
    expect(JMETER, NULL, NULL, "--work-metric picks one: Buy, Look");
    expect(JMETER "Total,5371\n", NULL, NULL, "3: 20 351 5000 |");
    expect(JMETER, "buy", NULL, "2: 351 5000 |");
    expect(JMETER, "elapsed{success=\"true\"}", NULL, "2: 20 351 |");
    expect(JMETER, "Latency", NULL, "3: 0 5 50 |");
    expect(JMETER, "Pay", NULL, "choose from: {label=\"Buy\"}, {label=\"Look\"}");
    expect("timeStamp|time|label|responseCode\n02/06/03 08:21:42|1187|Home|200\n", NULL, NULL,
           "1: 1187 | ms");
}

#define HOLD_SECONDS                                                                               \
    "# TYPE hold_seconds histogram\n"                                                              \
    "hold_seconds_bucket{shop=\"a\",le=\"0.1\"} 90\n"                                              \
    "hold_seconds_bucket{shop=\"a\",le=\"1\",} 1e+02 1700000000000\n"                              \
    "hold_seconds_bucket{shop=\"a\",le=\"+Inf\"} 100\nhold_seconds_sum{shop=\"a\"} 9\n"            \
    "hold_seconds_bucket{le=\"0.5\",shop=\"b \\\"}\"} 8 # {trace=\"x\"} 0.3\n"                     \
    "hold_seconds_bucket{le=\"+Inf\",shop=\"b \\\"}\"} 10\n"
#define LAG "lag_bucket{le=\"500\"} 3\nlag_bucket{le=\"+Inf\"} 3\n"

TEST(prometheus)
{
    expect(HOLD_SECONDS, NULL, NULL,
           "110: 100/90 500/98 1000/108 | s | Prometheus histogram | hold_seconds");
    expect(HOLD_SECONDS, NULL, NULL, "1.82% of the times are above 1,000 ms");
    expect(HOLD_SECONDS, "hold_seconds_bucket{shop=\"a\"}", NULL, "100: 100/90 1000/100 |");
    expect(HOLD_SECONDS, "{shop=c}", NULL, "choose from: {shop=\"a\"}");
    expect(HOLD_SECONDS, NULL, "ms", "--work-unit says ms");
    expect(HOLD_SECONDS HOLD_SECONDS, NULL, NULL, "110: ");
    expect(HOLD_SECONDS LAG, NULL, NULL, "--work-metric: hold_seconds, lag");
    expect(HOLD_SECONDS LAG, "lag", NULL, "has no unit");
    expect(HOLD_SECONDS LAG, "lag", "ms", "3: 500/3 | ms");
    expect("# HELP lag Lag in microseconds, over 60 seconds.\n" LAG, NULL, NULL, "3: 0.5/3 | us");
    expect("# UNIT lag seconds\n" LAG, NULL, NULL, "3: 500000/3 | s");
    expect("a_bucket{le=\"1\"} 3\na_bucket{le=\"+Inf\"} 2\n", NULL, "s", "line 2: its count");
    expect("a_bucket{le=\"1\"} 3\n", NULL, "s", "no le=\"+Inf\"");
    expect("a_bucket{le=\"1\"} 0\na_bucket{le=\"+Inf\"} 2\n", NULL, "s", "above its last bucket");
}

#define HDR_START                                                                                  \
    "       Value     Percentile TotalCount 1/(1-Percentile)\n\n"                                  \
    "       1.500 0.000000          1     1.00\n       4.000 0.500000         50     2.00\n"       \
    "       4.000 0.550000         55     2.22\n"
#define HDR                                                                                        \
    HDR_START "      90.000 1.000000         99     9.99\n      99.000 1.000000        100\n"      \
              "#[Max = 99.0, Total count = 100]\n"

TEST(hdr_and_wrk2)
{
    expect(HDR, NULL, "ms", "100: 1.5/1 4/55 90/99 99/100 | ms | HdrHistogram table");
    expect(HDR, NULL, NULL, "add --work-unit");
    expect(HDR_START, NULL, "ms", "stops before percentile 1");
    expect(HDR HDR, NULL, "ms", "more than one table");
    expect(HDR HDR, "2", "ms", "100: ");
    expect("\"Value\",\"Percentile\",\"TotalCount\"\n2.500,0.5,1\n3.000,1.0,2\n", NULL, "s",
           "2: 2500/1 3000/2");
    expect("Value Percentile TotalCount\n2,500 0,5 1\n3,000 1,0 2\n", NULL, "s",
           "2: 2500/1 3000/2");
    expect("  Thread Stats   Avg\n 50.000%    4.00ms\n  Detailed Percentile spectrum:\n" HDR
           "------\n  100 requests in 30.00s\nRequests/sec:   3.33\n",
           NULL, NULL, "99/100 | ms | wrk2 latency table");
}

#define LOCUST                                                                                     \
    "Type,Name,Request Count,Max Response Time,50%,99%,99.9%,100%\n"                               \
    "GET,/look,0,0,N/A,N/A,N/A,N/A\nPOST,/buy,10,2021.18,30,2000,2000,2000\n"                      \
    ",Aggregated,2000,2160.3,3,2000,2200,2200\n"

TEST(locust)
{
    expect(LOCUST, NULL, NULL,
           "2000: 3/1000 2000/1980 2160.3/2000 | ms | Locust stats | Aggregated");
    expect(LOCUST, "/buy", NULL, "10: 30/5 2021.18/10 |");
    expect(LOCUST, "POST /buy", NULL, "10: ");
    expect(LOCUST, "/look", NULL, "holds no times");
    expect(LOCUST, "/pay", NULL, "GET /look, POST /buy, Aggregated");
}

#define AGGREGATE_ROWS                                                                             \
    "cart,2000,310,150,480,1400,5200,40,6100,1.000%,20.0\n"                                        \
    "pay,2000,620,300,1100,2600,7900,90,9400,2.000%,20.0\n"
#define AGGREGATE_TOTAL ",4000,465,220,820,2100,7000,40,9400,1.500%,40.0\n"
#define AGGREGATE                                                                                  \
    "Label,# Samples,Average,Median,90% Line,95% Line,99% Line,Min,Max,Error %,Throughput\n"

TEST(jmeters_aggregate_report_in_any_language)
{
    static const char *const files[] = {
        AGGREGATE AGGREGATE_ROWS "TOTAL" AGGREGATE_TOTAL,
        AGGREGATE "TOTAL" AGGREGATE_TOTAL AGGREGATE_ROWS,
        "Label,# 样本,平均值,中位数,90% 百分位,95% 百分位,99% 百分位,最小值,最大值,异常 "
        "%,吞吐量\n" AGGREGATE_ROWS "总体" AGGREGATE_TOTAL,
        "Etiqueta,# Muestras,Media,Mediana,Linea de 90%,Linea de 95%,Linea de 99%,Mín,Máx,% "
        "Error,Rendimiento\n" AGGREGATE_ROWS "Suma" AGGREGATE_TOTAL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        expect(files[i], NULL, NULL,
               "4000: 220/2000 820/3600 2100/3800 7000/3960 9400/4000 | ms | JMeter aggregate");
        expect(files[i], "cart", NULL, "2000: 150/1000 480/1800 1400/1900 5200/1980 6100/2000 |");
        expect(files[i], "Average", NULL, "no row Average; --work-metric can choose from: ");
    }
    expect(AGGREGATE AGGREGATE_ROWS, NULL, NULL, "4000: 150/1000 300/2000 480/2800");
    expect(AGGREGATE "a,9,1,500,20,30,40,1,50,0%,1\n", NULL, NULL, "line 2: a higher percentile");
}

TEST(a_table_of_percentiles_has_no_count)
{
    static const char *const files[] = {
        "Percentage served,Time in ms\n50,80\n90,140\n100,2400\n",
        "Percentage served,Time in ms\n100,2400.000\n50,80.000\n90,140.000\n",
        "Anteil;Zeit in ms\n50;80\n90;140,0\n100;2.400\n",
        "耗时（毫秒）,比例\n80,0.5\n140,0.9\n2400,1\n",
        "Percentile,ms,\n5.0E+01,80,\n9.0E+01,140,\n1.0E+02,2400,\n",
        "p50,80ms\np90,140ms\np100,2.4s\n",
        "p50 (ms),p90 (ms),max\n80,140,2400\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        expect(files[i], NULL, NULL, " 80/500000000 140/900000000 2400/1000000000 |");
        g_autoptr(Measured) measured = measured_read(path, NULL, NULL, NULL);
        assert_true(measured->is_count_unknown);
    }
    expect(files[0], "Time in ms", NULL, "percentile table");
    expect("Percent,ms\n50,80\n99,900\n", NULL, NULL, "1% of the times are above 900 ms");
    expect("id,ms\n1,50\n2,99\n3,100\n", "ms", NULL, "3: 50 99 100 |");
}

TEST(averages_are_never_read_as_times)
{
    static const char summary[] = "Label,# Samples,Average,Min,Max\ncart,2000,310,40,6100\n";
    expect(summary, "Average", "ms", "hide the slow holds");
    expect("Time,avg_ms\n10:00,31\n10:01,35\n", NULL, NULL, "hide the slow holds");
    expect("Time,p50,p99\n10:00,31,90\n10:01,35,95\n", "p99", "ms", "hide the slow holds");
}

TEST(other_formats_are_named_with_a_way_out)
{
    expect("<?xml version=\"1.0\"?>\n<testResults>", NULL, NULL, "JMeter XML; run JMeter with");
    expect("{\n \"metrics\": {\"a\": {\"p(95)\": 3}}}", NULL, NULL, "k6 summary");
    expect("  http_req_duration...: avg=1s min=0s med=1s max=2s p(90)=2s\n", NULL, NULL,
           "k6 summary");
    expect("PK\3\4", NULL, NULL, "workbook");
    expect("[1, 2, 3]", NULL, NULL, "JSON, but not k6's");
    expect("a{quantile=\"0.99\"} 3\n", NULL, NULL, "Prometheus summary");
    expect("Timestamp,User Count,Total Request Count\n1,2,3\n", NULL, NULL, "_stats.csv");
    expect("  Thread Stats   Avg      Stdev\n", NULL, NULL, "wrk2");
}

TEST(quantiles_counts_and_draws_agree)
{
    save(HOLD_SECONDS, -1);
    g_autoptr(Measured) measured = measured_read(path, NULL, NULL, NULL);
    assert_int_equal(measured_quantile(measured, 90.0 / 110), 100 * MILLISECOND);
    assert_int_equal(measured_quantile(measured, 0.82), 500 * MILLISECOND);
    assert_int_equal(measured_quantile(measured, 0.99), FOREVER);
    assert_int_equal(measured_above(measured, 100 * MILLISECOND - 1), 110);
    assert_int_equal(measured_above(measured, 100 * MILLISECOND), 20);
    assert_int_equal(measured_above(measured, HOUR), 2);
    Random random = {1};
    int last = 0;
    for (int i = 0; i < 11000; i++)
        last += measured_draw(measured, &random) == SECOND;
    assert_in_range(last, 1100, 1300);
}

static int by_time(const void *one, const void *other)
{
    return (*(const Micros *)one > *(const Micros *)other) -
           (*(const Micros *)one < *(const Micros *)other);
}

TEST(random_times_come_back_in_order)
{
    Random random = {2};
    for (int bits = 1; bits < 42; bits += 5) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(Micros));
        for (int i = 0; i < 20000; i++) {
            Micros time = random_below(&random, INT64_C(1) << random_below(&random, bits + 1));
            g_array_append_val(times, time);
            g_string_append_printf(text, "%s.%03d\r\n", integer_text(time / 1000).text,
                                   (int)(time % 1000));
        }
        save(text->str, -1);
        g_autoptr(Measured) measured = measured_read(path, NULL, "ms", NULL);
        g_array_sort(times, by_time);
        assert_int_equal(measured->count, times->len);
        assert_memory_equal(measured->times, times->data, times->len * sizeof(Micros));
    }
}

TEST(damaged_files_give_a_table_or_a_message)
{
    static const char *const files[] = {ORDERS,
                                        K6,
                                        K6_JSON K6_TREND,
                                        JMETER,
                                        HOLD_SECONDS,
                                        HDR,
                                        LOCUST,
                                        AGGREGATE AGGREGATE_ROWS,
                                        "%,ms\n50,8\n99,9\n"};
    static const char marks[] = "\"\n\r,;.{}=#%-0e \\\xff";
    Random random = {3};
    for (int i = 0; i < 1400; i++) {
        g_autofree char *file = g_strdup(files[i % G_N_ELEMENTS(files)]);
        for (int64_t edits = 1 + random_below(&random, 4); edits > 0 && *file; edits--)
            file[random_below(&random, (int64_t)strlen(file))] =
                marks[random_below(&random, sizeof marks)];
        save(file, -1);
        g_autofree char *text = outcome(i % 5 ? NULL : "hold_ms", i % 2 ? NULL : "ms");
        assert_true(g_utf8_validate(text, -1, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_time_to_a_line),
        cmocka_unit_test(a_unit_is_never_guessed_or_overruled),
        cmocka_unit_test(bad_times_are_placed),
        cmocka_unit_test(decimal_marks_are_settled_by_the_whole_file),
        cmocka_unit_test(columns_are_chosen_by_the_user),
        cmocka_unit_test(files_as_people_save_them_read_the_same),
        cmocka_unit_test(a_first_row_with_no_time_is_not_the_header),
        cmocka_unit_test(utf16_needs_its_mark),
        cmocka_unit_test(gzip_is_unpacked_and_checked),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(k6_csv),
        cmocka_unit_test(k6_json_lines),
        cmocka_unit_test(jmeter),
        cmocka_unit_test(prometheus),
        cmocka_unit_test(hdr_and_wrk2),
        cmocka_unit_test(locust),
        cmocka_unit_test(jmeters_aggregate_report_in_any_language),
        cmocka_unit_test(a_table_of_percentiles_has_no_count),
        cmocka_unit_test(averages_are_never_read_as_times),
        cmocka_unit_test(two_columns_are_not_one_number),
        cmocka_unit_test(a_bad_first_time_is_not_a_heading),
        cmocka_unit_test(other_formats_are_named_with_a_way_out),
        cmocka_unit_test(quantiles_counts_and_draws_agree),
        cmocka_unit_test(random_times_come_back_in_order),
        cmocka_unit_test(damaged_files_give_a_table_or_a_message),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
