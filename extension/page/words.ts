// What a control's words say that it does, in the languages of most of the web. They add to
// the judgement by structure: a button whose words are in none of these lists is asked about.
import { fold } from "./text";

const LISTS = {
  buy: `buy, purchase, pay, checkout, check out, place order, place your order, order now, book now, donate, transfer,
    withdraw, bid, upgrade, kaufen, bestellen, bezahlen, zahlungspflichtig, buchen, überweisen, acheter, payer, commander,
    réserver, comprar, pagar, reservar, realizar pedido, finalizar compra, acquista, compra, paga, ordina ora, kopen,
    betalen, afrekenen, kup, kupuję, zapłać, zamawiam, köp, betala, купить, оплатить, заказать, купити, satın al, öde,
    beli, bayar, mua, thanh toán, شراء, اشتر, ادفع, खरीदें, भुगतान, 購入, 注文, 支払, 购买, 購買, 支付, 付款, 下单, 结算, 구매, 결제, 주문`,
  delete: `delete, remove, erase, discard, destroy, trash, empty, wipe, unsubscribe, deactivate, revoke, terminate,
    close account, cancel order, cancel subscription, log out, logout, sign out, löschen, entfernen, kündigen, abmelden,
    supprimer, effacer, résilier, eliminar, borrar, excluir, apagar, remover, elimina, rimuovi, cancella, verwijderen,
    usuń, radera, ta bort, удалить, видалити, sil, hapus, xóa, حذف, हटाएं, 削除, 解約, 退会, 删除, 刪除, 注销, 삭제, 해지`,
  submit: `send, submit, publish, confirm, approve, accept, agree, subscribe, sign up, save, vote, senden, absenden,
    abschicken, bestätigen, speichern, envoyer, valider, confirmer, publier, enregistrer, enviar, confirmar, publicar,
    guardar, invia, conferma, salva, verzenden, versturen, bevestigen, wyślij, potwierdź, skicka, отправить, подтвердить,
    надіслати, gönder, onayla, kirim, gửi, إرسال, تأكيد, भेजें, 送信, 投稿, 確定, 发送, 發送, 提交, 确认, 보내기, 전송, 제출`,
  search: `search, find, filter, filters, sort, suche, suchen, filtern, sortieren, recherche, rechercher, filtrer, trier,
    buscar, búsqueda, filtrar, ordenar, pesquisar, cerca, ricerca, filtra, zoek, zoeken, szukaj, wyszukaj, filtruj, sök,
    поиск, найти, фильтр, пошук, ara, arama, filtrele, cari, tìm kiếm, بحث, खोजें, 検索, 絞り込, 搜索, 搜尋, 筛选, 查询, 검색, 필터`,
  download: `download, export, pdf, csv, herunterladen, télécharger, descargar, baixar, scarica, downloaden, pobierz,
    скачать, indir, unduh, تحميل, ダウンロード, 下载, 下載, 다운로드`,
  harmless: `close, dismiss, back, menu, more, show more, load more, read more, see more, show all, show less, expand,
    collapse, details, next page, previous, previous page, decline cookies, reject cookies, reject all, not now, no thanks,
    schließen, zurück, mehr, mehr anzeigen, alle ablehnen, fermer, retour, voir plus, tout refuser, cerrar, volver, ver más,
    fechar, ver mais, chiudi, indietro, sluiten, zamknij, stäng, закрыть, назад, ещё, kapat, tutup, إغلاق, 閉じる, 戻る,
    もっと見る, 关闭, 返回, 更多, 닫기, 더보기, ×, ✕`,
};

export type Sense = keyof typeof LISTS;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const patterns = new Map<Sense, RegExp>();

function patternOf(sense: Sense): RegExp {
  const terms = LISTS[sense].split(",").map(fold);
  // Words beside a harmless one can change its sense, as in "Close issue".
  if (sense === "harmless") return new RegExp(`^\\P{L}*(?:${terms.join("|")})\\P{L}*$`, "u");
  return new RegExp(terms.map((term) => (UNSPACED.test(term) ? term : `(?<!\\p{L})${term}(?!\\p{L})`)).join("|"), "u");
}

export function says(text: string, sense: Sense): boolean {
  if (!patterns.has(sense)) patterns.set(sense, patternOf(sense));
  // Ids and classes join their words in other ways.
  return patterns.get(sense)?.test(fold(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/[-_]/g, " "))) ?? false;
}
