/* A shop's books are corrupt only if no reading of the unknown orders balances them. */
#include "support.h"

#include "base/random.h"
#include "shop/books.h"

static bool some_reading_balances(const ShopBooks *books)
{
    int64_t sure = books->purchases[RESULT_ORDERED];
    for (int64_t orders = sure; orders <= sure + books->purchases[RESULT_UNKNOWN]; orders++)
        if (orders * books->quantity <= books->stock &&
            orders * books->quantity == books->stock - books->products->final_stock &&
            (books->counted_orders == NOT_COUNTED || books->counted_orders == orders))
            return true;
    return false;
}

static void the_verdict_is_that_of_trying_every_reading(G_GNUC_UNUSED void **state)
{
    Random random = {1};
    int balanced = 0;
    for (int i = 0; i < 200000; i++) {
        int64_t quantity = 1 + random_below(&random, 3), stock = random_below(&random, 10);
        int64_t sure = random_below(&random, 6), unknown = random_below(&random, 4);
        ProductBooks product = {
            .units = {[RESULT_ORDERED] = sure * quantity, [RESULT_UNKNOWN] = unknown * quantity},
            .final_stock = random_below(&random, 14) - 3};
        ShopBooks books = {.stock = stock,
                           .quantity = quantity,
                           .products = &product,
                           .product_count = 1,
                           .purchases = {[RESULT_ORDERED] = sure, [RESULT_UNKNOWN] = unknown},
                           .repeats = random_below(&random, 2),
                           .counted_orders =
                               random_below(&random, 2) ? NOT_COUNTED : random_below(&random, 8)};
        product.repeated_units = books.repeats * quantity;
        balanced += some_reading_balances(&books);
        assert_int_equal(is_imbalanced(books_balance(&books)), !some_reading_balances(&books));
    }
    assert_true(balanced > 1000);
}

static void one_product_s_error_never_cancels_another_s(G_GNUC_UNUSED void **state)
{
    ProductBooks products[] = {{.units[RESULT_ORDERED] = 2, .final_stock = 4},
                               {.units[RESULT_ORDERED] = 2, .final_stock = 2}};
    ShopBooks books = {.stock = 5,
                       .quantity = 1,
                       .products = products,
                       .product_count = 2,
                       .purchases[RESULT_ORDERED] = 4,
                       .counted_orders = 4};
    assert_int_equal(books_balance(&books).drift, 2);
}

static void an_order_still_running_may_be_half_written(G_GNUC_UNUSED void **state)
{
    ProductBooks product = {.units = {[RESULT_ORDERED] = 2, [RESULT_UNKNOWN] = 1},
                            .final_stock = 2};
    ShopBooks books = {.stock = 5,
                       .quantity = 1,
                       .products = &product,
                       .product_count = 1,
                       .purchases = {[RESULT_ORDERED] = 2, [RESULT_UNKNOWN] = 1},
                       .counted_orders = 2};
    assert_int_equal(books_balance(&books).drift, -1);
    books.still_running = 1;
    assert_false(is_imbalanced(books_balance(&books)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verdict_is_that_of_trying_every_reading),
        cmocka_unit_test(one_product_s_error_never_cancels_another_s),
        cmocka_unit_test(an_order_still_running_may_be_half_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
